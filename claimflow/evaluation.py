"""Score the checks on labelled cases: each case becomes a tiny brief that cites its paper."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, model_validator

from claimflow import identifiers
from claimflow.decoding import read_json_lines
from claimflow.errors import InputError
from claimflow.identifiers import is_address
from claimflow.model import Claim, ClaimKind, Record, Status
from claimflow.quantities.numerals import find_alone
from claimflow.records import Brief

NOT_EXTRACTED = "not_extracted"
_TEXT_LINE = 5


class Case(Record):
    """A labelled sentence. Only the quantity in `span` is judged; a prose case has no span.

    `paper` is an arXiv id or the address of a page. `start` places a span that occurs twice.
    """

    model_config = ConfigDict(extra="ignore")

    case: str
    lang: str = ""
    paper: str
    text: str
    span: str | None = None
    start: int | None = None
    label: Literal["supported", "contradicted", "not_found"]
    kind: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.is_page or identifiers.is_valid(self.paper)):
            raise ValueError(f"paper {self.paper!r} is neither an arXiv id nor an address")
        if self.span is not None and not (self.span and self.text.startswith(self.span, self.at)):
            raise ValueError(f"span {self.span!r} is not in the text")
        return self

    @property
    def is_page(self) -> bool:
        return is_address(self.paper)

    @property
    def at(self) -> int:
        """Where the span starts: its first occurrence that is not part of a longer number."""
        if self.start is not None or not self.span:
            return self.start or 0
        alone = find_alone(self.span, self.text)
        return max(0, self.text.find(self.span)) if alone is None else alone


class CaseResult(Record):
    """A case with its `answer`: the status, a reader's suggestion, or `not_extracted`."""

    case: Case
    answer: str
    rule: str = ""
    reason: str = ""
    doubted: bool = False

    @property
    def is_right(self) -> bool:
        return self.answer == self.case.label


class Rates(Record):
    """How well some cases were answered, as shares from 0 to 1, or None where no case counts.

    False alarms are the true cases answered `contradicted`, and false passes the other cases
    answered `supported`. `noticed` is the share of contradictions answered `contradicted` or
    `needs_review`, and `doubted` the share of true statements doubted in any way.
    """

    cases: int
    accuracy: float | None
    false_alarms: float | None
    false_passes: float | None
    doubted: float | None
    noticed: float | None = None


class Score(Record):
    overall: Rates
    by_kind: dict[str, Rates]
    by_language: dict[str, Rates]
    misses: list[CaseResult]


def read_cases(path: Path) -> list[Case]:
    cases = [case for _, case in read_json_lines(path, Case)]
    if not cases:
        raise InputError(f"{path}: holds no cases")
    name, count = Counter(case.case for case in cases).most_common(1)[0]
    if count > 1:
        raise InputError(f"{path}: case {name!r} occurs {count} times")
    return cases


def brief_for(case: Case) -> Brief:
    """A brief of one item, which cites the case's source and holds its text on one line."""
    address = case.paper if case.is_page else f"https://arxiv.org/abs/{case.paper}"
    text = "".join(" " if character.isspace() else character for character in case.text)
    lines = ["## 1.", "", address, "", text]
    digest = hashlib.sha256("\n".join(lines).encode(errors="backslashreplace")).hexdigest()
    return Brief(path=f"case-{digest[:16]}.md", digest=digest, lines=lines)


def outcome(case: Case, claims: Sequence[Claim]) -> CaseResult:
    """The case's result, from the claims of `brief_for(case)`. The most urgent claim counts."""
    kind = ClaimKind.STATEMENT if case.span is None else ClaimKind.NUMBER
    start, end = case.at, case.at + len(case.span or case.text)
    answers = [
        (claim.suggestion if case.span is None and claim.suggestion else claim.status, claim)
        for claim in claims
        if claim.kind is kind
        and any(m.line == _TEXT_LINE and m.start < end and start < m.end for m in claim.mentions)
    ]
    if not answers:
        return CaseResult(case=case, answer=NOT_EXTRACTED)
    answer, claim = min(answers, key=lambda pair: list(Status).index(pair[0]))
    doubted = answer in (Status.CONTRADICTED, Status.NOT_FOUND)
    return CaseResult(
        case=case, answer=answer, rule=claim.rule, reason=claim.reason, doubted=doubted
    )


def score(results: Sequence[CaseResult]) -> Score:
    def grouped(key: Callable[[Case], str]) -> dict[str, Rates]:
        groups = defaultdict(list)
        for result in results:
            groups[key(result.case)].append(result)
        return {name: _rates(group) for name, group in sorted(groups.items()) if name}

    return Score(
        overall=_rates(results),
        by_kind=grouped(lambda case: case.kind),
        by_language=grouped(lambda case: case.lang),
        misses=[result for result in results if not result.is_right],
    )


def _rates(results: Sequence[CaseResult]) -> Rates:
    true = [result for result in results if result.case.label == "supported"]
    others = [result for result in results if result.case.label != "supported"]
    wrong = [result.answer for result in results if result.case.label == "contradicted"]
    return Rates(
        cases=len(results),
        accuracy=_share([result.is_right for result in results]),
        false_alarms=_share([result.answer == Status.CONTRADICTED for result in true]),
        false_passes=_share([result.answer == Status.SUPPORTED for result in others]),
        doubted=_share([result.doubted for result in true if result.case.span is None]),
        noticed=_share([answer in (Status.CONTRADICTED, Status.NEEDS_REVIEW) for answer in wrong]),
    )


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
