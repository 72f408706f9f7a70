"""What a brief says of itself: `five items`, `三源`, `Papers: 6`."""

import re
from collections.abc import Iterator
from typing import Literal

from claimflow.briefs import cues, heads
from claimflow.briefs.doubts import Entry
from claimflow.briefs.outline import Node, is_source_line
from claimflow.briefs.phrases import Phrase, enumeration, find_phrases
from claimflow.briefs.records import Count, Tally
from claimflow.briefs.roles import Role
from claimflow.briefs.scopes import Layout
from claimflow.briefs.sentences import Sentence
from claimflow.briefs.tallies import Tallies, listed_under, tally

Reading = Literal["firm", "likely", "possible"]
Counted = tuple[list[Tally], Reading]

_ECHO = 8


class Counting:
    def __init__(self, layout: Layout, doubts: list[Entry], tallies: Tallies) -> None:
        self._layout = layout
        self._tallies = tallies
        self._doubt_of = {part: entry for entry in doubts for node in entry for part in node.walk()}
        self._first_item = min((item.node.block.line for item in layout.items), default=0)
        self._last_item = max((item.node.last_line for item in layout.items), default=0)
        self._echoes: dict[str, Entry] = {}

    def find(self, sentences: list[Sentence]) -> Iterator[Count]:
        phrased = [(s, phrases) for s in sentences if (phrases := find_phrases(s))]
        for sentence, phrases in phrased:
            for phrase in phrases if sentence.node in self._doubt_of else ():
                for echo in _echoes(sentence, phrase):
                    self._echoes.setdefault(echo, self._doubt_of[sentence.node])
        for sentence, phrases in phrased:
            for phrase in phrases:
                tallies, reading = self._count(sentence, phrase, phrases)
                if tallies and (
                    reading != "possible" or any(t.count == phrase.stated for t in tallies)
                ):
                    mention = sentence.mention(phrase.start, phrase.end)
                    noun = phrase.noun or "entries"
                    yield Count(
                        mention,
                        sentence.shown,
                        noun,
                        phrase.stated,
                        tallies,
                        reading,
                        phrase.at_least,
                    )

    def _count(self, sentence: Sentence, phrase: Phrase, all_phrases: list[Phrase]) -> Counted:
        if phrase.noun == "sources" and (own := self._own_sources(sentence, phrase)):
            return own
        listed, reading = _listed(sentence, phrase, all_phrases)
        if sentence.section is Role.REFERENCES and not sentence.node.children:
            return listed, "possible"
        if not phrase.noun or not self._speaks_of_itself(sentence):
            return listed, reading
        held, held_reading = self._held(sentence, phrase, all_phrases)
        if held_reading == "possible":
            return (listed, reading) if listed else (held, held_reading)
        return held + listed, held_reading

    def _speaks_of_itself(self, sentence: Sentence) -> bool:
        """Under a paper, `50 papers` is that paper's figure."""
        if sentence.scope or sentence.node in self._doubt_of:
            return cues.occurs("counting.this_brief", sentence.folded) or (
                sentence.node.last_line >= len(self._layout.lines) - 1
                and len(self._layout.items) > 1
                and cues.occurs("counting.whole", sentence.folded)
            )
        return True

    def _own_sources(self, sentence: Sentence, phrase: Phrase) -> Counted | None:
        """`Three sources disagree` counts the sources of a doubt, wherever the doubt is recalled."""
        echoed = (self._echoes.get(echo) for echo in _echoes(sentence, phrase))
        entry = self._doubt_of.get(sentence.node) or next(filter(None, echoed), None)
        sure = phrase.stated > 1 and not _is_partial(sentence, phrase)
        if not entry and sentence.scope and not cues.occurs("counting.this_brief", sentence.folded):
            entry = [sentence.scope.node]
            aside = sentence.voice is not Role.REPORT or is_source_line(sentence.node)
            sure = sure and (aside or cues.occurs("counting.corroborating", sentence.folded))
        if not entry:
            return None
        tallies = self._tallies.sources_of(entry) + _listed(sentence, phrase, [phrase])[0]
        agreed = len(tallies) > 1 and len({found.count for found in tallies}) == 1
        return tallies, "possible" if not sure else "firm" if agreed else "likely"

    def _held(self, sentence: Sentence, phrase: Phrase, all_phrases: list[Phrase]) -> Counted:
        node, root = sentence.node, self._layout.root
        noun = "flags" if phrase.vague and sentence.section is Role.DOUBTS else phrase.noun
        holder = next((n for n in (node, *node.ancestors()) if self._tallies.under(noun, n)), root)
        tallies = self._tallies.under(noun, holder)
        if holder is not root and holder is not node:
            tallies = tallies + self._tallies.under(noun, root)
        alike = [
            other
            for other in all_phrases
            if other.noun == phrase.noun and not _is_partial(sentence, other)
        ]
        if _is_partial(sentence, phrase) or not tallies or not _is_total(phrase, alike, tallies):
            return tallies, "possible"
        start, end = sentence.clause(phrase.start)
        whole = cues.occurs("counting.whole", sentence.folded[max(0, start - 12) : end])
        framing = holder is node or not self._first_item < node.block.line <= self._last_item
        restricted = cues.pattern("counting.restricting").match(
            sentence.folded[phrase.end :].lstrip()
        )
        fewer = phrase.stated < min(found.count for found in tallies)
        if not (whole or framing) or (fewer and (phrase.stated == 1 or (restricted and not whole))):
            return tallies, "possible"
        if phrase.stated > 3 * max(found.count for found in tallies) + 5 or (
            phrase.vague and not whole and holder is not node
        ):
            return tallies, "possible"
        unsure = (
            noun == "sources"
            or (fewer and restricted)
            or not (whole or len({t.count for t in tallies}) == 1)
        )
        return tallies, "likely" if unsure else "firm"


def _is_partial(sentence: Sentence, phrase: Phrase) -> bool:
    before = sentence.folded[max(0, phrase.start - 20) : phrase.start]
    before = re.sub(r"(?:\bthe|[了的有])\s*$", "", before)
    inside = sentence.folded[phrase.start : phrase.end]
    after = sentence.folded[phrase.end : phrase.end + 16].lstrip()
    part = cues.pattern("counting.part")
    return bool(
        cues.ending("counting.part").search(before)
        or part.search(inside)
        or cues.pattern("counting.set_aside").match(after)
    )


def _is_total(phrase: Phrase, alike: list[Phrase], tallies: list[Tally]) -> bool:
    """In `two papers on this and three papers on that`, neither number is the total."""
    others = [other.stated for other in alike if other is not phrase]
    if not others:
        return True
    adds_up = any(found.count == sum(others) + phrase.stated for found in tallies)
    return phrase is alike[0] and phrase.stated > max(others) and not adds_up


def _listed(sentence: Sentence, phrase: Phrase, all_phrases: list[Phrase]) -> Counted:
    """The list that follows a count, in its sentence or under its line."""
    node = sentence.node
    parts = enumeration(sentence.folded, phrase.end)
    if len(parts) > 1:
        cited = sum(bool(re.search(r"[0-9]{4}\.[0-9]{4}", part)) for part in parts) == len(parts)
        own = not sentence.scope or (sentence.scope.node is node and bool(sentence.section))
        sure = cited or (own and bool(phrase.noun) and not phrase.vague and len(parts) > 2)
        return [tally("named after it", [node] * len(parts))], "likely" if sure else "possible"
    leads = (
        sentence.start + len(sentence.folded) == len(node.block.folded)
        and phrase is all_phrases[-1]
    )
    entries = (
        listed_under(node)
        if leads and (sentence.folded.endswith(":") or _is_section(node, sentence))
        else []
    )
    if len(entries) < 2:
        return [], "possible"
    promised = phrase.noun or cues.occurs(
        "counting.listed", sentence.folded[phrase.start : phrase.end + 8]
    )
    sure = (
        promised
        and phrase.stated > 1
        and len(sentence.folded) - phrase.end < 16
        and not _is_partial(sentence, phrase)
    )
    return [tally("entries under it", entries)], "likely" if sure else "possible"


def _is_section(node: Node, sentence: Sentence) -> bool:
    return (
        node.is_head
        and heads.is_title_like(node.block)
        and not (sentence.scope and sentence.scope.node is node)
    )


def _echoes(sentence: Sentence, phrase: Phrase) -> Iterator[str]:
    """A count of sources with the words on either side, by which a repeat of it is known."""
    if phrase.noun == "sources":
        before = sentence.folded[: phrase.start].rstrip()[-_ECHO:].lower()
        after = sentence.folded[phrase.end :].lstrip()[: _ECHO // 2 + 1].lower()
        yield from [f"{before}<"] * (len(before) == _ECHO) + [f">{after}"] * (
            len(after) > _ECHO // 2
        )
