"""Which passage of a brief a doubt is about."""

from collections.abc import Sequence
from typing import NamedTuple

from claimflow.briefs import ParsedBrief
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.scope import SetupScope, models_in
from claimflow.measure.planning.sentence import plain_text
from claimflow.quantities import Quantity
from claimflow.quantities.formulas import inputs_of
from claimflow.quantities.miscopies import same_digits
from claimflow.quantities.quantity import FIGURES, RELATIVE, SPEEDS

MOST_FIGURES = 12
MOST_LINES = 6
"""A longer run of lines with figures is a list of subjects."""


class PassageTies(NamedTuple):
    """What ties a doubt to a passage, the strongest first."""

    figure: bool
    pointer: bool
    names: int
    engine: bool


def passages(brief: ParsedBrief) -> list[Sequence[int]]:
    """The lines of each item, and each other line. Without items, each run on one subject.

    A heading after a figure starts a new subject, and so does another model.
    """
    items = [item.lines for item in brief.items]
    with_figures = {number.mention.line for number in brief.numbers}
    if items:
        return [*items, *([line] for line in sorted(with_figures.difference(*items)))]
    runs: list[list[int]] = [[]]
    models: set[str] = set()
    has_figure = False
    headings = {sentence.line for sentence in brief.sentences if sentence.is_heading}
    for line in sorted({sentence.line for sentence in brief.sentences}):
        own = models_in(plain_text(brief.visible[line - 1]))
        is_another = own and models and own.isdisjoint(models)
        if has_figure and (is_another or line in headings):
            runs.append([])
            models, has_figure = set(), False
        runs[-1].append(line)
        models, has_figure = models | own, has_figure or line in with_figures
    is_short = [len(with_figures.intersection(run)) <= MOST_LINES for run in runs]
    return [
        passage
        for run, is_one in zip(runs, is_short, strict=True)
        for passage in ([run] if is_one else [[line] for line in run])
    ]


def subject_of(
    doubt: SetupScope, candidates: Sequence[SetupScope], brief: ParsedBrief
) -> SetupScope | None:
    """The passage that shares most with a doubt, if any. A sole candidate need share nothing."""
    flags = (flag for flag in brief.doubts if flag.line in doubt.lines)
    pointed = {line for flag in flags for line in flag.points_to}
    ties = {passage: _ties(doubt, passage, pointed) for passage in candidates}
    best = max(ties.values(), default=PassageTies(False, False, 0, False))
    found = [passage for passage, shared in ties.items() if shared == best]
    if best.figure or best.pointer:
        return max(found, key=lambda passage: len(_figures(passage)))
    names_an_engine = CUES.said("engine", doubt.plain)
    stands_alone = names_an_engine and sum(q.dimension in SPEEDS for q in _figures(doubt)) > 1
    return None if len(found) != 1 or stands_alone or doubt.cites_a_paper else found[0]


def _ties(doubt: SetupScope, passage: SetupScope, pointed: set[int]) -> PassageTies:
    engines = set(CUES.said("engine", doubt.plain)) - {"other"}
    return PassageTies(
        _repeats_a_figure(doubt, _figures(passage)),
        not pointed.isdisjoint(passage.lines),
        len(doubt.names & passage.names),
        bool(engines) and not engines.isdisjoint(CUES.said("engine", passage.plain)),
    )


def _figures(scope: SetupScope) -> list[Quantity]:
    found = (each for sentence in scope.sentences for each in sentence.quantities)
    return [each for each in found if each.dimension in FIGURES][:MOST_FIGURES]


def _repeats_a_figure(doubt: SetupScope, given: Sequence[Quantity]) -> bool:
    """Whether a doubt repeats one of the given figures, or the gain from one to another."""
    speeds = [each for each in given if each.dimension in SPEEDS]
    return any(
        any(own.dimension == other.dimension and same_digits(own, other) for other in given)
        or (own.dimension in RELATIVE and any(inputs_of(own, speeds)))
        for own in _figures(doubt)
    )
