"""A → B against the stated percentage, ratio or difference."""

from collections import defaultdict
from collections.abc import Iterator

from claimflow.briefs.records import Change, Pair
from claimflow.checks.internal.working import Working, allowed, workings
from claimflow.model import CheckResult, ClaimKind, Evidence, Mention, Status, Verdict
from claimflow.quantities import Quantity, Vocabulary
from claimflow.rules import Rule

_RATES = ("token_rate", "request_rate", "bandwidth")
_FAR = 4

Outcome = tuple[Pair, Verdict]


def check_changes(changes: list[Change], vocabulary: Vocabulary) -> Iterator[CheckResult]:
    outcomes = [(change, outcome) for change in changes if (outcome := _judge(change, vocabulary))]
    held: defaultdict[int | None, list[bool]] = defaultdict(list)
    for change, (_, verdict) in outcomes:
        held[change.series].append(verdict.status is Status.SUPPORTED)
    best: dict[Mention, CheckResult] = {}
    for change, (pair, verdict) in outcomes:
        mention, holds = change.stated.mention, verdict.status is Status.SUPPORTED
        if holds or (mention not in best and _is_derived(change, held[change.series])):
            best[mention] = _judged(change, pair, verdict)
    return iter(best.values())


def _is_derived(change: Change, column: list[bool]) -> bool:
    """Whether a figure was worked from the values. In a table, the other rows show it."""
    if change.series is None or len(column) < 3:
        return change.certain
    return sum(column) * 2 >= len(column) or (change.certain and any(column))


def _judge(change: Change, vocabulary: Vocabulary) -> Outcome | None:
    stated = change.stated.quantity
    worked = [(pair, working) for pair in change.pairs for working in workings(change, pair)]
    if not worked:
        return None
    low, high = allowed(stated)
    for pair, working in worked:
        if working.meets((low, high)):
            return pair, _holding(change, pair, working, vocabulary)
    for pair, working in worked:
        if working.meets((low, abs(stated.value) + stated.step * 0.99)) and _has_digits_to_spare(
            stated
        ):
            return pair, _holding(
                change, pair, working._replace(note="cut short, not rounded"), vocabulary
            )
    pair, working = (
        worked[0]
        if len(change.pairs) == 1
        else min(worked, key=lambda w: abs(w[1].result - stated.value))
    )
    reason = f"The brief says {change.stated.mention.text}, but {working}."
    round_tens = (
        stated.step == stated.scale
        and stated.value % 10 == 0
        and abs(working.result - stated.value) < min(5, stated.value / 12)
    )
    # A slip lands near the truth. A figure that is far off is more likely about something else.
    sizes = sorted((abs(stated.value), abs(working.result)))
    far_off = sizes[1] > _FAR * sizes[0] and stated.dimension != "number"
    status = Status.NEEDS_REVIEW if round_tens or far_off else Status.CONTRADICTED
    return pair, _verdict(status, Rule.ARITHMETIC_DIFFERS, reason, working)


def _has_digits_to_spare(stated: Quantity) -> bool:
    return abs(stated.value) >= 10 * stated.step


def _holding(change: Change, pair: Pair, working: Working, vocabulary: Vocabulary) -> Verdict:
    if not _runs_backwards(change, pair, vocabulary):
        return _verdict(Status.SUPPORTED, Rule.ARITHMETIC_HOLDS, f"{working}.", working)
    moved = "rises" if pair.after.quantity.value > pair.before.quantity.value else "falls"
    values = f"{pair.before.mention.text} → {pair.after.mention.text}"
    reason = f"The size is right, but the value {moved}: {values}."
    return _verdict(Status.CONTRADICTED, Rule.ARITHMETIC_DIRECTION, reason, working)


def _runs_backwards(change: Change, pair: Pair, vocabulary: Vocabulary) -> bool:
    """A fall in latency may be written as a gain, but a fall in throughput may not."""
    stated, before, after = change.stated.quantity, pair.before.quantity, pair.after.quantity
    if not (pair.ordered and change.certain) or stated.dimension == "ratio":
        return False
    more_is_better = after.dimension in _RATES or vocabulary.polarity(after.metric) > 0
    if stated.direction == "down":
        return after.value > before.value and (more_is_better or stated.text[0] in "-−－")
    return stated.direction == "up" and after.value < before.value and more_is_better


def _verdict(status: Status, rule: Rule, reason: str, working: Working) -> Verdict:
    evidence = [Evidence(source="computation", locator="arithmetic", quote=str(working))]
    notes = [working.note] * bool(working.note and status is Status.SUPPORTED)
    return Verdict(status=status, rule=rule, reason=reason, notes=notes, evidence=evidence)


def _judged(change: Change, pair: Pair, verdict: Verdict) -> CheckResult:
    figures = (pair.before, pair.after, change.stated)
    before, after, stated = (figure.mention.text for figure in figures)
    return CheckResult(
        kind=ClaimKind.ARITHMETIC,
        key="|".join(part for figure in figures for part in figure.quantity.key),
        text=f"{before} {'→' if pair.ordered else 'vs'} {after} ({stated})",
        mentions=[
            change.stated.mention,
            *(f.mention for f in figures[:2] if f.block == change.stated.block),
        ],
        sentence=change.stated.sentence,
        verdict=verdict,
    )
