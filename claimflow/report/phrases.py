"""How every form of report words a claim or a flag."""

import re
from collections.abc import Iterable

from claimflow.model import Claim, Evidence, Flag, FlagState, Mention
from claimflow.report.escape import shorten
from claimflow.wording import plural

QUOTE_WIDTH = 320
MOST_QUOTES = 2
_TEX = {
    "times": "×",
    "sim": "~",
    "approx": "≈",
    "pm": "±",
    "leq": "≤",
    "geq": "≥",
    "%": "%",
    "$": "$",
}
_TEX_SIGN = re.compile(rf"\\({'|'.join(map(re.escape, _TEX))})")
_TEX_WRAPPING = re.compile(r"\\(?:text(?:bf|it|tt|sc)?|math(?:bf|rm)|emph)\{([^{}]*)\}")
_TEX_MATH = re.compile(r"(?<!\\)\$(?=\S)([^$]{1,60})(?<=[^\s\\])\$")


def readable(quote: str) -> str:
    """An abstract's TeX as its readers see it. JSON and SQL keep the quote verbatim."""
    return _TEX_SIGN.sub(
        lambda sign: _TEX[sign[1]], _TEX_WRAPPING.sub(r"\1", _TEX_MATH.sub(r"\1", quote))
    )


def list_lines(mentions: Iterable[Mention], most: int = 8) -> str:
    lines = sorted({mention.line for mention in mentions})
    more = f" and {len(lines) - most} more" if len(lines) > most else ""
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines[:most]))}{more}"


def excerpt(claim: Claim, width: int = 220) -> tuple[str, str, str]:
    """The claim's sentence, cut to fit, as the words before, of and after its first mention."""
    words = claim.mentions[0].text
    alone = re.search(rf"(?<![0-9.]){re.escape(words)}(?![.,]?[0-9])", claim.sentence)
    start = alone.start() if alone else claim.sentence.find(words)
    before, after = claim.sentence[:start], claim.sentence[start + len(words) :]
    if start < 0:
        return "", shorten(claim.sentence or claim.text, width), ""
    room = max(20, (width - len(words)) // 2)
    return shorten(before[::-1], room)[::-1], shorten(words, 2 * width), shorten(after, room)


def shown_evidence(claim: Claim) -> list[Evidence]:
    """Without the quote of the claim's own line, which a report shows anyway."""
    own = ("brief", f"line {claim.mentions[0].line}")
    return [one for one in claim.evidence if (one.source, one.locator) != own] or claim.evidence


def headline(claim: Claim) -> str:
    """The status, with what is unusual about it."""
    text = claim.status.value
    if claim.previous_status:
        text += f", was {claim.previous_status}"
    if claim.suggestion:
        text += f", leaning {claim.suggestion}"
    if claim.decided_by != "rules":
        text += f", by {claim.decided_by}"
    if claim.look_again:
        text += ", evidence changed since"
    return text


def flag_facts(flag: Flag) -> str:
    facts = [flag.kind.value, flag.state.value]
    if flag.risk:
        facts.append(f"{flag.risk} risk")
    if flag.age_days:
        facts.append(f"{plural(flag.age_days, 'day')} old")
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
