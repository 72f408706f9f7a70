"""Slips of the pen between two places: file names, votes, and the roll call of the items."""

import re
from collections import defaultdict
from collections.abc import Iterator

from claimflow.briefs.attribution import Attribution
from claimflow.briefs.records import Count, Slip
from claimflow.briefs.references import FILE_NAME
from claimflow.briefs.sentences import Sentence
from claimflow.briefs.works import Works
from claimflow.model import Mention

_VOTES = re.compile(
    r"(?<![\w.])([0-9]{1,5})\s?(?:▲|👍|票|赞|upvotes?\b|votes?\b)|[▲👍]\s?([0-9]{1,5})(?![\w.])",
    re.A,
)
_STAMP = re.compile(
    r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}[T_-][0-9]{4}|[0-9]{3,}[-._][0-9]{4}[-._][0-9]{4,}"
)
_MOST_SPELLINGS = 4


def drifting_file_names(sentences: list[Sentence]) -> Iterator[Slip]:
    """Two names with one time stamp or card number, of which one only adds to the other."""
    by_stamp: defaultdict[str, dict[str, Mention]] = defaultdict(dict)
    for sentence in sentences:
        for path in FILE_NAME.finditer(sentence.folded):
            name = path[0].rpartition("/")[2]
            if stamp := _STAMP.match(name):
                mention = sentence.mention(path.end() - len(name), path.end())
                by_stamp[re.sub(r"\W", "", stamp[0])].setdefault(name, mention)
    for stamp, spellings in by_stamp.items():
        stems = sorted(
            (re.sub(r"[\W_]", "", name.rpartition(".")[0]) for name in spellings), key=len
        )
        suffixes = {name.rpartition(".")[2] for name in spellings}
        if (
            1 < len(stems) <= _MOST_SPELLINGS
            and len(suffixes) == 1
            and all(s.startswith(stems[0]) for s in stems)
        ):
            reason = f"One file seems to have two names: {' and '.join(spellings)}."
            yield Slip("file-name-drifts", stamp, reason, list(spellings.values()))


def straying_votes(sentences: list[Sentence], attribution: Attribution) -> Iterator[Slip]:
    """One paper with two tallies of votes, or one tally from one list given to two papers."""
    by_work: defaultdict[str, dict[str, Mention]] = defaultdict(dict)
    by_tally: defaultdict[tuple[str, str], dict[str, Mention]] = defaultdict(dict)
    for sentence in sentences:
        for match in _VOTES.finditer(sentence.folded):
            subject = attribution.named_in_clause(sentence, match.start())
            if subject:
                votes, mention = match[1] or match[2], sentence.mention(*match.span())
                by_work[subject].setdefault(votes, mention)
                for listing in FILE_NAME.findall(sentence.folded, 0, match.start())[-1:]:
                    by_tally[votes, listing.rpartition("/")[2]].setdefault(subject, mention)
    for subject, tallies in by_work.items():
        if len(tallies) > 1:
            reason = f"{subject} is given {' and '.join(tallies)} votes."
            yield Slip("votes-differ", subject, reason, list(tallies.values()))
    for (votes, listing), subjects in by_tally.items():
        if len(subjects) > 1:
            reason = f"The {votes} votes in {listing} are given to {' and to '.join(subjects)}."
            yield Slip("votes-shared", f"{votes} {listing}", reason, list(subjects.values()))


def wrong_roll_call(
    sentences: list[Sentence], counts: list[Count], attribution: Attribution, works: Works
) -> Iterator[Slip]:
    """A sentence that counts the items and names them, with another work in the place of one."""
    counting = {
        count.sentence: count
        for count in counts
        if count.noun == "items" and count.stated == len(works.items)
    }
    for sentence in sentences:
        if sentence.shown not in counting or sentence.scope:
            continue
        named = {m.basis.subject: m for m in attribution.markers[sentence] if m.kind != "speaker"}
        strangers = [subject for subject in named if subject not in works.items]
        missing = [item for subject, item in works.items.items() if subject not in named]
        if strangers and missing and len(missing) * 2 < len(works.items):
            start = named[strangers[0]].start
            stranger = sentence.mention(start, max(start + 1, sentence.clause(start)[1]))
            left_out = "; ".join(item.title[:40] for item in missing)
            reason = f"The list of items names {strangers[0]}, which has no item, and leaves out: {left_out}."
            head = missing[0].node.block.texts[0]
            places = [
                counting[sentence.shown].mention,
                stranger,
                head.mention(0, min(40, len(head.shown)), sentence.lines),
            ]
            yield Slip("items-misnamed", strangers[0], reason, places)
