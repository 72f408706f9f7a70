"""From a brief's doubts and versions to what must be looked up, and to what was found."""

from collections.abc import Callable, Sequence

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure
from claimflow.flags import artifacts, version_claims
from claimflow.flags.classify import Classification
from claimflow.flags.facts import Facts, Lookups
from claimflow.flags.header import is_closed, risk_of
from claimflow.flags.kinds import (
    conflicting_measurements,
    maturity,
    method_or_artifact,
    other,
    single_source,
    version_advice,
)
from claimflow.flags.parsed_flag import FlagContext, ParsedFlag
from claimflow.flags.parsing import ParsedFlags
from claimflow.flags.records import Assessment, Carry, FlagOccurrence
from claimflow.flags.signatures import signature_of
from claimflow.flags.subjects import subject_of
from claimflow.model import Claim, FlagKind
from claimflow.records import CheckResult, Contents, FlagText, Ref

ASSESSORS: dict[FlagKind, Callable[[ParsedFlag, FlagContext], Assessment]] = {
    FlagKind.VERSION_ADVICE: version_advice.assess,
    FlagKind.CONFLICTING_MEASUREMENTS: conflicting_measurements.assess,
    FlagKind.SINGLE_SOURCE: single_source.assess,
    FlagKind.MATURITY: maturity.assess,
    FlagKind.METHOD_OR_ARTIFACT: method_or_artifact.assess,
    FlagKind.OTHER: other.assess,
}


def papers_to_read(flags: ParsedFlags) -> list[Ref]:
    """The papers in whose full text a doubt's passage or code link may stand."""
    wanting = (FlagKind.METHOD_OR_ARTIFACT, FlagKind.SINGLE_SOURCE)
    wanted = [flag for flag, (kind, _) in flags.classified if kind in wanting]
    return list(
        dict.fromkeys(ref for one in wanted for ref in one.doubt.refs if ref.kind == "arxiv")
    )


def lookups(flags: ParsedFlags, contents: Contents) -> Lookups:
    products = [claim.named.product for claim in flags.version_claims]
    code: list[Lookups] = []
    for flag, (kind, _) in flags.classified:
        if kind is FlagKind.VERSION_ADVICE:
            products += [named.product for named in flag.versions]
        elif kind is FlagKind.MATURITY:
            products += filter(None, [subject_of(flag).product])
        elif kind is FlagKind.METHOD_OR_ARTIFACT:
            paper = method_or_artifact.paper_of(flag.cited_among(contents))
            code.append(artifacts.lookups(flag, paper))
    return Lookups(
        histories=sorted({product.repository for product in products if product.repository}),
        repositories=sorted({name for each in code for name in each.repositories}),
        searches=sorted({words for each in code for words in each.searches}),
    )


def check_versions(flags: ParsedFlags, facts: Facts) -> list[CheckResult]:
    return version_claims.judge_all(flags.version_claims, facts, flags.vocabulary)


def assess(
    brief: ParsedBrief,
    flags: ParsedFlags,
    claims: Sequence[Claim],
    contents: Contents,
    facts: Facts,
) -> list[FlagOccurrence]:
    by_line: dict[int, list[Claim]] = {}
    for claim in claims:
        for mention in claim.mentions:
            by_line.setdefault(mention.line, []).append(claim)
    numbers: dict[tuple[str, str], list[BriefFigure]] = {}
    for number in brief.numbers:
        numbers.setdefault(number.quantity.key, []).append(number)

    occurrences = []
    for doubt, (flag, classified) in zip(brief.doubts, flags.classified, strict=True):
        within = {claim.id: claim for line in flag.doubt.lines for claim in by_line.get(line, ())}
        context = FlagContext(flag.cited_among(contents), facts, list(within.values()), numbers)
        occurrences.append(_occurrence(doubt, flag, classified, context))
    return occurrences


def _occurrence(
    doubt: FlagText, flag: ParsedFlag, classified: Classification, context: FlagContext
) -> FlagOccurrence:
    found = ASSESSORS[classified.kind](flag, context)
    return FlagOccurrence(
        **dict(found) | {"thin": found.thin or not classified.sure},
        doubt=doubt,
        kind=classified.kind,
        risk=risk_of(flag.doubt),
        claims=[claim.id for claim in context.claims],
        closed=is_closed(flag.doubt),
        carried_from=_described(flag.carry),
        trace=signature_of(flag, classified.kind, found.comparison),
    )


def _described(carry: Carry | None) -> str | None:
    if carry is None or not (carry.date or carry.label):
        return None
    return f"{carry.date or 'the previous brief'} {carry.label or ''}".strip()
