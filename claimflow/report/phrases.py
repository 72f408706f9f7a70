"""How every form of report words a claim or a flag."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable

from claimflow.checks.internal.places import BRIEF
from claimflow.model import Claim, Evidence, Flag, FlagState, Grid, Status
from claimflow.quantities.numerals import all_alone
from claimflow.report import labels
from claimflow.report.escape import shorten
from claimflow.text.folding import DOLLARS, TEX_SYMBOLS
from claimflow.text.spans import Spans
from claimflow.wording import at_lines, plural

QUOTE_WIDTH = 320
MOST_QUOTES = 2
_CUT = "\x00"
_PRICE = "\ufdd0"
_TEX_SIGN = re.compile(r"\\(?:([A-Za-z]+)|([%$]))")
_TEX_WRAPPING = re.compile(r"\\(?:text(?:bf|it|tt|sc)?|math(?:bf|rm)|emph)\{([^{}]*)\}")
_TEX_MATH = re.compile(r"(?<!\\)\$(?=\S)([^$]{1,60})(?<=[^\s\\])\$")


def readable(quote: str) -> str:
    """An abstract's TeX as its readers see it. JSON and SQL keep the quote verbatim."""
    plain = _TEX_WRAPPING.sub(r"\1", _TEX_MATH.sub(r"\1", _prices_masked(quote)))
    plain = plain.replace(_PRICE, "$")
    return _TEX_SIGN.sub(lambda sign: sign[2] or TEX_SYMBOLS.get(sign[1], sign[0]), plain)


def _prices_masked(quote: str) -> str:
    """The quote at the same length, with `_PRICE` for each dollar sign that is no TeX."""
    return DOLLARS.sub(lambda dollars: _PRICE if dollars["price"] else dollars[0], quote)


def also_on(claim: Claim) -> str:
    """The other lines that assert the claim, in words, or "" if there are none."""
    lines = {mention.line for mention in claim.mentions} - {claim.mentions[0].line}
    return at_lines(lines) if lines else ""


def excerpt(claim: Claim, others: Iterable[Claim] = (), width: int = 220) -> tuple[str, str, str]:
    """The claim's sentence, cut to fit, as the words before, of and after its first mention.

    The `others` of its brief tell which is meant, where the sentence has those words twice.
    """
    first = claim.mentions[0]
    words = first.text
    places = all_alone(words, claim.sentence) or [claim.sentence.find(words)]
    earlier = {
        at
        for other in (others if places[1:] else ())
        for at in other.mentions
        if (other.sentence, at.text, at.line) == (claim.sentence, words, first.line)
        if at.start < first.start
    }
    start = places[min(len(earlier), len(places) - 1)]
    before, after = claim.sentence[:start], claim.sentence[start + len(words) :]
    if start < 0:
        return "", shorten(claim.sentence or claim.text, width), ""
    room = max(20, (width - len(words)) // 2)
    return _shorten_start(before, room), shorten(words, 2 * width), shorten(after, room)


def _shorten_start(text: str, width: int) -> str:
    return shorten(text[::-1], width)[::-1]


def shown_evidence(claim: Claim) -> list[Evidence]:
    """What the finding rests on, without the claim's own line, which a report shows anyway."""
    evidence = (claim.finding or claim).evidence
    own = (BRIEF, f"line {claim.mentions[0].line}")
    return [one for one in evidence if (one.source, one.locator) != own] or evidence


def marked(evidence: Evidence) -> list[str]:
    """The quote as its readers see it, cut so that every second piece is a deciding figure."""
    text = _prices_masked(evidence.quote).replace(_CUT, " ")
    for start, end in reversed(list(Spans(evidence.marks))):
        text = _CUT.join((text[:start], text[start:end], text[end:]))
    return readable(text).split(_CUT)


def cited(evidence: Evidence) -> str:
    """The quote with its place. A long one is cut around the deciding figure."""
    before, *rest = marked(evidence)
    if rest and len(before + rest[0]) >= QUOTE_WIDTH:
        room = max(QUOTE_WIDTH // 2, QUOTE_WIDTH - len("".join(rest)))
        before = _shorten_start(before, room)
    quote = shorten("".join([before, *rest]), QUOTE_WIDTH)
    return f"{quote} ({labels.source(evidence.source)}, {evidence.locator})"


def decision(claim: Claim) -> str:
    """What a person made of the finding, and why."""
    verbs = {Status.SUPPORTED: "says that it is fine", Status.CONTRADICTED: "says that it is wrong"}
    verb = verbs.get(claim.status, f"marked it {labels.status(claim.status)}")
    return f"{labels.decider(claim.decided_by)} {verb}: {claim.reason}"


def claim_details(claim: Claim, echoes: Iterable[Claim]) -> list[tuple[str, str]]:
    """The labelled lines that a report shows after a claim's quotes, such as notes and the fix."""
    notes = dict.fromkeys((*(claim.finding or claim).notes, *claim.notes))
    details = [
        ("source", claim.source and not shown_evidence(claim) and labels.source(claim.source)),
        *(("note", note) for note in notes),
        ("fix", claim.fix and claim.fix.text),
        *(("also", f"{labels.headline(echo)}: {echo.reason} ({echo.id})") for echo in echoes),
        ("decided", claim.finding and decision(claim)),
    ]
    return [(name, text) for name, text in details if isinstance(text, str) and text]


def varying_columns(grid: Grid) -> tuple[Grid, list[str]]:
    """The columns in which the rows differ, and a line for each value that all rows share."""
    varying, alike = [], defaultdict(list)
    for index, name in enumerate(grid.columns):
        values = {row[index] for row in grid.rows}
        if len(values) == 1 and len(grid.rows) > 1:
            alike[values.pop()].append(name)
        else:
            varying.append(index)
    columns, *rows = ([row[index] for index in varying] for row in (grid.columns, *grid.rows))
    shared = [f"{', '.join(names)}: {value}" for value, names in alike.items()]
    return Grid(columns=columns, rows=rows), shared


def flag_facts(flag: Flag) -> str:
    facts = [labels.FLAG_KINDS[flag.kind], flag.state.value]
    if flag.risk:
        facts.append(f"{flag.risk} risk")
    if flag.age_days and flag.first_seen:
        as_of = flag.first_seen + dt.timedelta(flag.age_days)
        facts.append(f"{plural(flag.age_days, 'day')} old on {as_of}")
    if flag.carried_from:
        facts.append(f"carried from {flag.carried_from}")
    if flag.look_again:
        facts.append("evidence changed since the decision")
    return ", ".join(facts)


def flag_details(flag: Flag) -> list[tuple[str, str]]:
    details = [
        ("changed", flag.previous_finding and f"The finding was: {flag.previous_finding}"),
        ("next", flag.next_step if flag.state is not FlagState.RESOLVED else None),
        ("decided", flag.decision),
        ("job", flag.job_note),
        *(("not read", what) for what in flag.not_looked_up),
    ]
    return [(name, text) for name, text in details if text]
