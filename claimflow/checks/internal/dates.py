"""One event with two dates."""

from collections import defaultdict
from collections.abc import Iterator

from claimflow.briefs.records import DatedEvent
from claimflow.checks.internal.places import consistency
from claimflow.model import Status
from claimflow.names import share_most
from claimflow.records import CheckResult
from claimflow.rules import Rule
from claimflow.wording import at_lines

_MOST_THINGS = 100


def check_events(events: list[DatedEvent]) -> Iterator[CheckResult]:
    """A result for each event that is dated on several lines, saying whether the dates agree."""
    for same in _same_events(events):
        if len({event.mention.line for event in same}) > 1:
            yield _judge(same)


def _same_events(events: list[DatedEvent]) -> Iterator[list[DatedEvent]]:
    """The mentions, grouped by event. One without a subject may repeat any, and is placed last."""
    groups: defaultdict[tuple[str, str], list[list[DatedEvent]]] = defaultdict(list)
    every: list[list[DatedEvent]] = []
    for event in sorted(events, key=lambda event: not event.subject):
        known = groups[event.subject, event.what] if event.subject else every
        alike = (group for group in known[-_MOST_THINGS:] if _are_alike(group[0], event))
        if group := next(alike, None):
            group.append(event)
        else:
            every.append([event])
            groups[event.subject, event.what].append(every[-1])
    return iter(every)


def _are_alike(one: DatedEvent, other: DatedEvent) -> bool:
    if one.names and other.names and one.names.isdisjoint(other.names):
        return False
    return bool(other.what) or share_most(one.wording, other.wording, 2 if other.subject else 3)


def _judge(events: list[DatedEvent]) -> CheckResult:
    first = events[0]
    by_day: list[list[DatedEvent]] = []
    for event in events:
        if same := next((group for group in by_day if group[0].day.agrees_with(event.day)), None):
            same.append(event)
        else:
            by_day.append([event])
    by_day.sort(key=len)
    places = [(event.mention, event.sentence) for group in by_day for event in group]
    days = " and ".join(f"{g[0].day} ({at_lines(e.mention.line for e in g)})" for g in by_day[:4])
    named = f"{first.subject}, {first.what}" if first.what else "What seems to be one event"
    words = " ".join(sorted(first.names if first.what else first.wording))
    key = f"date|{first.subject}|{first.what}|{words}"
    reason = f"{named}: {days}."
    if len(by_day) == 1:
        return consistency(key, Status.SUPPORTED, Rule.DATES_AGREE, reason, places)
    reason = f"The brief gives different dates for one event. {reason}"
    return consistency(key, Status.NEEDS_REVIEW, Rule.DATES_DIFFER, reason, places)
