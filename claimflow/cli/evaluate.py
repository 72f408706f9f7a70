"""`claimflow eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import (
    ListFormat,
    ListFormatOption,
    OfflineOption,
    ReaderOption,
    SourcesOption,
    print_json,
    print_table,
    settings_from,
)
from claimflow.report.escape import terminal

if TYPE_CHECKING:
    from claimflow.evaluation import Rates, Score


def evaluate(
    cases: Annotated[Path, typer.Argument(help="Labelled cases, one JSON object a line.")],
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    reader: ReaderOption = None,
    form: ListFormatOption = ListFormat.TABLE,
) -> None:
    """Score the checks, or a reader, on labelled cases. Nothing is stored."""
    from claimflow import evaluation
    from claimflow.flows.evaluate import claims_of

    labelled = evaluation.read_cases(cases)
    briefs = [evaluation.brief_for(case) for case in labelled]
    claims = claims_of(briefs, settings_from(sources, offline, reader))
    score = evaluation.score(list(map(evaluation.outcome, labelled, claims)))
    if form is ListFormat.JSON:
        print_json(score.model_dump(mode="json"))
    else:
        _print(score)


def _print(score: "Score") -> None:
    for miss in score.misses:
        case = miss.case
        print(terminal(f"{case.case}: {case.label} ({case.kind}), answered {miss.answer}"))
        print("  " + terminal(f"«{case.span}» in {case.text}" if case.span else case.text))
        print("  " + terminal(f"{miss.rule}: {miss.reason}") if miss.rule else "", end="\n\n")
    groups = [*score.by_kind.items(), *score.by_language.items(), ("all", score.overall)]
    print_table(
        ["", "cases", "accuracy", "false alarms", "false passes", "noticed", "true prose doubted"],
        ([name, *_cells(figures)] for name, figures in groups),
    )


def _cells(figures: "Rates") -> list[str]:
    shares = (figures.false_alarms, figures.false_passes, figures.noticed, figures.doubted)
    rates = ["-" if share is None else f"{share:.1%}" for share in shares]
    return [str(figures.cases), f"{figures.accuracy:.3f}", *rates]
