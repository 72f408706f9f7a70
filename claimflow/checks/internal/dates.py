"""One event with two dates."""

from collections import defaultdict
from collections.abc import Iterator

from claimflow.briefs.names import share_most
from claimflow.briefs.records import Event
from claimflow.checks.internal.places import at_lines, consistency
from claimflow.model import Judged, Status

_MOST_THINGS = 30


def check_events(events: list[Event]) -> Iterator[Judged]:
    for same in _same_events(events):
        if len({event.mention.line for event in same}) > 1:
            yield _judge(same)


def _same_events(events: list[Event]) -> Iterator[list[Event]]:
    """Under one page or one version number, the names beside the dates must agree too."""
    groups: defaultdict[tuple[str, str], list[list[Event]]] = defaultdict(list)
    for event in events:
        known = groups[event.subject, event.what]
        alike = (g for g in known[:_MOST_THINGS] if _are_alike(g[0], event))
        if group := next(alike, None):
            group.append(event)
        else:
            known.append([event])
    return (group for known in groups.values() for group in known)


def _are_alike(one: Event, other: Event) -> bool:
    if one.names and other.names and one.names.isdisjoint(other.names):
        return False
    return bool(one.what) or share_most(one.wording, other.wording, 2 if one.subject else 3)


def _judge(events: list[Event]) -> Judged:
    first = events[0]
    by_day: list[list[Event]] = []
    for event in events:
        if same := next((group for group in by_day if group[0].day.agrees_with(event.day)), None):
            same.append(event)
        else:
            by_day.append([event])
    by_day.sort(key=len)
    places = [(event.mention, event.sentence) for group in by_day for event in group]
    days = " and ".join(f"{g[0].day} ({at_lines(e.mention.line for e in g)})" for g in by_day[:4])
    named = f"{first.subject}, {first.what}" if first.what else "What seems to be one event"
    key = f"date|{first.subject}|{first.what}|{' '.join(sorted(first.names | first.wording))}"
    reason = f"{named}: {days}."
    if len(by_day) == 1:
        return consistency(key, Status.SUPPORTED, "dates-agree", reason, places)
    return consistency(key, Status.NEEDS_REVIEW, "dates-differ", reason, places)
