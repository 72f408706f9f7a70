"""From a brief's doubts and versions to what must be looked up, and to what was found."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from claimflow.flags import artifacts, version_claims
from claimflow.flags.case import Case
from claimflow.flags.classify import classify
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
from claimflow.flags.passages import digits_of
from claimflow.flags.products import Products, load_products
from claimflow.flags.records import Assessment, Carry, Sighting
from claimflow.flags.traces import trace_of
from claimflow.flags.words import vocabulary_of_doubts
from claimflow.model import Assertion, Claim, Doubt, FlagKind, Judged, Reading, Ref
from claimflow.settings import Settings

if TYPE_CHECKING:
    from claimflow.briefs import Extraction

ASSESSORS: dict[FlagKind, Callable[[Case], Assessment]] = {
    FlagKind.VERSION_ADVICE: version_advice.assess,
    FlagKind.CONFLICTING_MEASUREMENTS: conflicting_measurements.assess,
    FlagKind.SINGLE_SOURCE: single_source.assess,
    FlagKind.MATURITY: maturity.assess,
    FlagKind.METHOD_OR_ARTIFACT: method_or_artifact.assess,
    FlagKind.OTHER: other.assess,
}


def papers_to_read(extraction: Extraction, settings: Settings) -> list[Ref]:
    """The papers in whose full text a doubt's passage or code link may stand."""
    wanting = (FlagKind.METHOD_OR_ARTIFACT, FlagKind.SINGLE_SOURCE)
    cases = [
        case
        for case in _cases(extraction, settings)
        if case.papers and classify(case).kind in wanting
    ]
    return list(dict.fromkeys(ref for c in cases for ref in c.doubt.refs if ref.kind == "arxiv"))


def lookups(extraction: Extraction, readings: Mapping[Ref, Reading], settings: Settings) -> Lookups:
    claims = _version_claims(extraction, settings)
    products = [claim.named.product for claim in claims]
    code: list[Lookups] = []
    for case in _cases(extraction, settings, readings=readings):
        kind = classify(case).kind
        if kind is FlagKind.VERSION_ADVICE:
            products += [named.product for named in case.versions]
        elif kind is FlagKind.MATURITY:
            products += filter(None, [maturity.subject_of(case).product])
        elif kind is FlagKind.METHOD_OR_ARTIFACT:
            code.append(artifacts.lookups(case, method_or_artifact.paper_of(case)))
    return Lookups(
        histories=sorted({product.repository for product in products if product.repository}),
        repositories=sorted({name for each in code for name in each.repositories}),
        searches=sorted({words for each in code for words in each.searches}),
    )


def check_versions(extraction: Extraction, facts: Facts, settings: Settings) -> list[Judged]:
    claims = _version_claims(extraction, settings)
    return version_claims.judge_all(claims, facts, vocabulary_of_doubts(settings.vocabulary))


def assess(
    extraction: Extraction,
    claims: Sequence[Claim],
    readings: Mapping[Ref, Reading],
    facts: Facts,
    settings: Settings,
) -> list[Sighting]:
    sightings = []
    for case in _cases(extraction, settings, claims, readings, facts):
        kind, sure = classify(case)
        found = ASSESSORS[kind](case)
        sightings.append(
            Sighting(
                **dict(found) | {"thin": found.thin or not sure},
                doubt=case.doubt,
                kind=kind,
                risk=risk_of(case.doubt),
                claims=[claim.id for claim in case.claims],
                closed=is_closed(case.doubt),
                carried_from=_described(case.carry),
                trace=trace_of(case, kind, found.comparison),
            )
        )
    return sightings


def _products(extraction: Extraction, settings: Settings) -> Products:
    return load_products(settings.products).with_links(extraction.brief.lines)


def _version_claims(
    extraction: Extraction, settings: Settings
) -> list[version_claims.VersionClaim]:
    doubts = {
        range(case.doubt.line, case.doubt.last_line + 1): maturity.subject_of(case).feature
        for case in _cases(extraction, settings)
    }
    products = _products(extraction, settings)
    return list(version_claims.find_claims(extraction.brief.lines, doubts, products))


def _cases(
    extraction: Extraction,
    settings: Settings,
    claims: Sequence[Claim] = (),
    readings: Mapping[Ref, Reading] | None = None,
    facts: Facts | None = None,
) -> Iterator[Case]:
    if not extraction.doubts:
        return
    vocabulary = vocabulary_of_doubts(settings.vocabulary)
    products = _products(extraction, settings)
    by_line: dict[int, list[Claim]] = {}
    for claim in claims:
        for mention in claim.mentions:
            by_line.setdefault(mention.line, []).append(claim)
    numbers: dict[str, list[Assertion]] = {}
    for number in extraction.numbers:
        numbers.setdefault(digits_of(number.mention.text), []).append(number)
    for doubt in extraction.doubts:
        within = _within(doubt, by_line)
        yield Case(
            doubt,
            vocabulary,
            products,
            numbers,
            within,
            readings or {},
            facts or Facts(),
            extraction.date,
        )


def _within(doubt: Doubt, by_line: Mapping[int, list[Claim]]) -> list[Claim]:
    lines = range(doubt.line, doubt.last_line + 1)
    return list({claim.id: claim for line in lines for claim in by_line.get(line, ())}.values())


def _described(carry: Carry | None) -> str | None:
    if carry is None or not (carry.date or carry.label):
        return None
    return f"{carry.date or 'the previous brief'} {carry.label or ''}".strip()
