"""Find file names, vote counts and lists of items that differ between two places of a brief."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath

from claimflow import names
from claimflow.briefs.attribution.aliases import Works
from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Count, Inconsistency, Place
from claimflow.briefs.structure.sentences import Sentence
from claimflow.identifiers import FILE_NAME
from claimflow.rules import Rule

_VOTE = CUES.source("votes")
_VOTES = re.compile(
    rf"(?a:(?<![\w.]))([0-9]{{1,5}})\s?{_VOTE}|(?=\W){_VOTE}\s?([0-9]{{1,5}})(?a:(?![\w.]))"
)
_SHORTEST_NAME = 12
_MOST_OF_IT = 0.75


def drifting_file_names(sentences: list[Sentence]) -> Iterator[Inconsistency]:
    """Find pairs of file names that differ only in punctuation, or by a few letters at the end."""
    places: dict[str, Place] = {}
    for sentence in sentences:
        for path in FILE_NAME.finditer(sentence.folded):
            name = path[0].rpartition("/")[2]
            places.setdefault(name, sentence.place(path.end() - len(name), path.end()))
    spellings = sorted((PurePath(n).suffix, names.squash(PurePath(n).stem), n) for n in places)
    for (suffix, short, one), (other_suffix, long, other) in pairwise(spellings):
        alike = suffix == other_suffix and long.startswith(short)
        is_sequel = re.fullmatch(r"(?:v|part)?[0-9]+", long[len(short) :])
        if alike and len(short) >= max(_SHORTEST_NAME, _MOST_OF_IT * len(long)) and not is_sequel:
            reason = f"One file seems to have two names: {one} and {other}."
            yield Inconsistency(Rule.FILE_NAME_DRIFTS, short, reason, [places[one], places[other]])


def differing_votes(sentences: list[Sentence], attribution: Attribution) -> Iterator[Inconsistency]:
    """Find one paper with two tallies of votes, or one tally from one list given to two papers."""
    by_work: defaultdict[str, dict[str, Place]] = defaultdict(dict)
    by_tally: defaultdict[tuple[str, str], dict[str, Place]] = defaultdict(dict)
    for sentence in sentences:
        for match in _VOTES.finditer(sentence.folded):
            if subject := attribution.named_in_clause(sentence, match.start()):
                votes, place = match[1] or match[2], sentence.place(*match.span())
                by_work[subject].setdefault(votes, place)
                for listing in FILE_NAME.findall(sentence.folded, 0, match.start())[-1:]:
                    by_tally[votes, listing.rpartition("/")[2]].setdefault(subject, place)
    for subject, tallies in by_work.items():
        if len(tallies) > 1:
            reason = f"{subject} is given {' and '.join(list(tallies)[:2])} votes."
            yield Inconsistency(Rule.VOTES_DIFFER, subject, reason, list(tallies.values()))
    for (votes, listing), subjects in by_tally.items():
        if len(subjects) > 1:
            reason = (
                f"The {votes} votes in {listing} go to both {' and '.join(list(subjects)[:2])}."
            )
            yield Inconsistency(
                Rule.VOTES_SHARED, f"{votes} {listing}", reason, list(subjects.values())
            )


def misnamed_items(
    sentences: list[Sentence], counts: list[Count], attribution: Attribution, works: Works
) -> Iterator[Inconsistency]:
    """Find sentences that count and name the items, but put another work in the place of one."""
    totals = {c.sentence for c in counts if c.noun == "items" and c.stated == len(works.items)}
    for sentence in (s for s in sentences if s.shown in totals and not s.scope):
        named = {m.basis.subject: m for m in attribution.markers[sentence] if m.kind == "named"}
        strangers = [marker for subject, marker in named.items() if subject not in works.items]
        if not strangers or (len(named) - len(strangers)) * 2 <= len(works.items):
            continue
        if missing := next((i for subject, i in works.items.items() if subject not in named), None):
            stranger = sentence.place(strangers[0].start, strangers[0].end)
            head = missing.node.block.texts[0]
            reason = (
                f"The list of items names {stranger[0].text}, which has no item, "
                f"and leaves out the item at line {missing.node.block.line}."
            )
            left_out = head.mention(0, min(40, len(head.shown)), sentence.lines), missing.title
            yield Inconsistency(
                Rule.ITEMS_MISNAMED, strangers[0].basis.subject, reason, [stranger, left_out]
            )
