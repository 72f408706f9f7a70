"""A figure that rests on one party's word: how many origins has it, and was it measured?"""

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from claimflow.briefs.records import BriefFigure
from claimflow.conditions import CONDITION_CUES
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import FlagContext, ParsedFlag, results
from claimflow.flags.records import Assessment, FlagOccurrence, Provenance
from claimflow.flags.reporters import names_in, same_name
from claimflow.flags.words import find_names
from claimflow.identifiers import is_address, page_key, split_version
from claimflow.matching.source import read_source
from claimflow.model import Evidence
from claimflow.quantities import Quantity
from claimflow.quantities.figure import Figure
from claimflow.quantities.formulas import Relation, computations, follows_from, inputs_of
from claimflow.quantities.numerals import find_alone, find_digits
from claimflow.records import Ref
from claimflow.text.sentences import phrase_after, phrase_before, phrases, statements
from claimflow.wording import listed

MOST_FIGURES = 3
MOST_REPEATS = 50
MOST_INPUTS = 24

_ADDRESS = re.compile(r"https://(github\.com/[^/]+|[^/]+)")
_NUMBER_WORDS = ("No", "One", "Two", "Three", "Four", "Five")


class EarlierOrigin(NamedTuple):
    origin: str
    date: dt.date | None
    sentence: str


def assess(flag: ParsedFlag, context: FlagContext) -> Assessment:
    figures = _figures(flag)
    topic = sorted({name[0].lower() for name in find_names(flag.problem, flag.vocabulary)})
    repeats = list(_repeats(flag, context, figures, topic))
    cited = (n.refs[0] for n in repeats if n.refs and not CUES.says("origin.relays", n.sentence))
    named = _independent([*_origins(flag), *map(_origin, cited)])
    origins = named or list(_unnamed(flag))[:1]
    in_sources = dict(_in_sources(flag, context, figures))
    quotes = list(in_sources)
    inputs = [flag.numbers, *(one.neighbours for one in (*in_sources.values(), *repeats))]
    pairs = [_input_pairs(results(quantities, flag.vocabulary)) for quantities in inputs]
    basis = _basis(quote.quote for quote in quotes) or _basis([flag.problem])
    checks = [check for figure in figures if (check := _recomputed(figure, figures, pairs))]
    unread = [f"{r.source}: {r.reason}" for r in context.cited if not (r.paper or r.document)]
    if origins and not context.cited:
        unread.append(f"What {origins[0]} itself says: the brief gives no address.")

    remarks = [_about_the_basis(basis, by_source=bool(_basis(q.quote for q in quotes)))]
    remarks += [f"Recomputed: {check.quote}." for check in checks]
    if not checks and any(figure.dimension == "ratio" for figure in figures):
        remarks.append("The ratio's inputs are not given.")
    provenance = Provenance(
        figures=[figure.text for figure in figures],
        digits=next((f.text[slice(*d.span())] for f in figures for d in find_digits(f.text)), None),
        topic=topic,
        origins=origins,
        remarks=remarks,
    )
    return _worded(provenance, []).model_copy(
        update={
            "evidence": [*quotes, *checks],
            "not_looked_up": unread,
            "facts": [f"{f.value:g} {f.dimension}" for f in figures]
            + ([f"basis {basis}"] if basis else []),
            "thin": not named and (not figures or flag.carry is not None),
        }
    )


def with_earlier(occurrence: FlagOccurrence, earlier: Sequence[EarlierOrigin]) -> FlagOccurrence:
    """Count in the origins that earlier briefs cite for the same figure on the same topic."""
    provenance = occurrence.provenance
    if provenance is None:
        return occurrence
    fitting = [
        each._replace(origin=_site(each.origin))
        for each in earlier
        if find_alone(provenance.digits or "", each.sentence) is not None
        and any(n in each.sentence.lower() for n in provenance.topic)
    ]
    origins = _independent([*provenance.origins, *(each.origin for each in fitting)])
    dates = {each.origin: each.date for each in reversed(fitting)}
    added = [(o, dates[o]) for o in origins[len(provenance.origins) :] if o in dates]
    worded = _worded(provenance, added)
    count = len(provenance.origins) + len(added)
    return occurrence.model_copy(
        update=worded.model_dump(include={"outcome", "finding", "next_step"})
        | {"facts": occurrence.facts + [f"origin {number}" for number in range(1, count + 1)]}
    )


def _worded(provenance: Provenance, earlier: list[tuple[str, dt.date | None]]) -> Assessment:
    origins = provenance.origins + [f"{o} (brief of {date})" if date else o for o, date in earlier]
    count = _NUMBER_WORDS[len(origins)] if len(origins) < len(_NUMBER_WORDS) else str(len(origins))
    counted = f"{count} origin{'s' if len(origins) > 1 else ''}"
    figures = listed(provenance.figures) if provenance.figures else "the claim"
    headline = f"{counted} for {figures}: {listed(origins)}." if origins else ""
    if len(origins) > 1:
        next_step = "Check that they do not copy one another; if not, close the doubt."
    else:
        owner = "one party's claim" if origins else "unconfirmed"
        next_step = f"Find an independent measurement; until then, quote it as {owner}."
    return Assessment(
        outcome=counted.lower() if origins else "no origin named",
        finding=" ".join(
            [headline or f"The brief names no origin for {figures}.", *provenance.remarks]
        ),
        next_step=next_step,
        provenance=provenance,
    )


def _figures(flag: ParsedFlag) -> list[Quantity]:
    """The doubted figures: ratios and percentages if there are any, and not their inputs."""
    distinct = list({(q.value, q.dimension): q for q in flag.figures}.values())
    relative = [quantity for quantity in distinct if quantity.dimension in ("ratio", "percent")]
    few = relative[:MOST_INPUTS]
    inputs = {q for stated in few for pair in inputs_of(stated, few) for q in pair}
    return ([q for q in relative if q not in inputs] or distinct)[:MOST_FIGURES]


def _origins(flag: ParsedFlag) -> Iterator[str]:
    """The sources that a doubt credits, less any that only relay or have not confirmed it."""
    text = flag.problem
    clauses = [(start, start + len(clause), clause) for start, clause in phrases(text)]
    sentences = [(start, start + len(s), s) for start, s in statements(text)]
    relayed = False
    for name in names_in(flag):
        if name.role != "source":
            continue
        relays = any(
            a <= name.start < b and CUES.says("origin.relays", text[name.end : b])
            for a, b, _ in clauses
        )
        echoes = any(a <= name.start < b and CUES.says("origin.echoes", s) for a, b, s in sentences)
        relayed |= relays or echoes
        if not relays and not CUES.says("origin.negation", phrase_before(text, name.start, 25)):
            yield name.text
            if echoes:
                return
    refs = [ref for ref in flag.doubt.refs if ref.is_readable]
    yield from map(_origin, refs[:1] if relayed else refs)


def _unnamed(flag: ParsedFlag) -> Iterator[str]:
    """The unnamed origins: the product's maker by `its own`, or a party such as `the vendor`."""
    if flag.subject and CUES.says("origin.own", flag.problem):
        yield flag.subject.name
    for _, clause in phrases(flag.problem):
        if not CUES.says("origin.negation", clause):
            yield from (party[0] for party in CUES.pattern("source.party").finditer(clause))


def _origin(ref: Ref) -> str:
    return f"arxiv:{ref.key}" if ref.kind == "arxiv" else _site(ref.key)


def _site(source: str) -> str:
    address = is_address(source) and _ADDRESS.match(page_key(source))
    return address[1] if address else split_version(source)[0]


def _independent(origins: Iterable[str]) -> list[str]:
    """The distinct origins. An address may be that of a named source, so the two do not add up."""
    names: list[str] = []
    addresses: list[str] = []
    for origin in origins:
        group = addresses if "." in origin and " " not in origin else names
        if not any(same_name(origin, other) for other in group):
            group.append(origin)
    unnamed = [a for a in addresses if not any(same_name(a, name) for name in names)]
    return names + unnamed[: max(0, len(addresses) - len(names))]


def _repeats(
    flag: ParsedFlag, context: FlagContext, figures: Sequence[Quantity], topic: Sequence[str]
) -> Iterator[BriefFigure]:
    """The numbers elsewhere in the brief that give one of the figures, on the same topic."""
    for key in dict.fromkeys(figure.key for figure in figures):
        for number in context.numbers.get(key, ())[:MOST_REPEATS]:
            around = f"{number.sentence} {number.topic}".lower()
            if number.mention.line not in flag.doubt.lines and any(
                name in around for name in topic
            ):
                yield number


def _in_sources(
    flag: ParsedFlag, context: FlagContext, figures: Sequence[Quantity]
) -> Iterator[tuple[Evidence, Figure]]:
    """The first sentence of each cited source that gives one of the figures."""
    keys = {figure.key for figure in figures}
    for content in context.cited if keys else ():
        source = read_source(content.paper, content.document, flag.vocabulary)
        if found := next(
            (f for f in source.figures if f.quantity.key in keys and not f.table), None
        ):
            yield content.evidence(found.locator, found.sentence), found


def _input_pairs(quantities: Sequence[Quantity]) -> list[tuple[Quantity, Quantity]]:
    values = [quantity for quantity in quantities if quantity.dimension != "ratio"]
    return [
        (large, small)
        for large, small in permutations(values[:MOST_INPUTS], 2)
        if large.dimension == small.dimension and large.value > small.value > 0
    ]


def _recomputed(
    figure: Quantity, figures: Sequence[Quantity], pairs: list[list[tuple[Quantity, Quantity]]]
) -> Evidence | None:
    """A figure recomputed from two values that give it, or else from the doubt's only two."""
    fitting = (follows_from(figure, *pair) for found in pairs for pair in found)
    worked, verdict = next(filter(None, fitting), None), "as stated"
    if not worked and len(pairs[0]) == len(figures) == 1 and figure.dimension == "ratio":
        worked = computations(figure, *pairs[0][0], Relation())[0]
        verdict = f"not the stated {figure.text}"
    if not worked:
        return None
    result = f"{worked.result:.3g}{worked.suffix.strip('×')}"
    return Evidence(
        source="computation", locator=figure.text, quote=f"{worked.formula} = {result}, {verdict}"
    )


def _basis(texts: Iterable[str]) -> str | None:
    text = "\n".join(texts)
    for basis in ("modelled", "measured"):
        for word in CUES.pattern(f"origin.{basis}").finditer(text):
            before, after = phrase_before(text, word.start(), 25), phrase_after(text, word.end(), 4)
            hedged = CUES.says("origin.negation", before) or CONDITION_CUES.says(
                "doubt.unstated", before
            )
            if not hedged and not CUES.says("origin.either", before[-4:] + after):
                return basis
    return None


def _about_the_basis(basis: str | None, *, by_source: bool) -> str:
    if basis is None:
        return "Nothing that was read says whether it was measured or modelled."
    who = "The source says" if by_source else "By the brief's account,"
    return f"{who} it was {'modelled, not measured' if basis == 'modelled' else 'measured'}."
