"""The list that a count speaks of: the one after it, or the section that it names."""

import re
from collections import defaultdict

from claimflow.briefs.blocks import Shape
from claimflow.briefs.counts.actual import Counted, listed_after, listed_under, tally
from claimflow.briefs.counts.phrases import Phrase, enumeration
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.nodes import Node
from claimflow.briefs.structure.scopes import Layout
from claimflow.briefs.structure.sentences import Sentence
from claimflow.identifiers import find_ids
from claimflow.text.words import character_pairs, stem

_LONGEST_HEADING = 40
_NEAR_THE_END = 16
_HEADING_THEN_COUNT = re.compile(r"([\u4e00-\u9fff]{3,8}?) ?[0-9一二两三四五六七八九十]+ ?.$")


class Sections:
    """A brief's sections, looked up by their headings."""

    def __init__(self, layout: Layout) -> None:
        headings = {node: _section_name(node.words) for node in layout.root.walk() if node.is_head}
        self._by_heading = {heading: node for node, heading in headings.items()}
        self._by_word: defaultdict[str, list[Node]] = defaultdict(list)
        for node, heading in headings.items():
            for word in (
                _heading_words(heading) if node.rank > 1 and not layout.scope_of[node] else ()
            ):
                self._by_word[word].append(node)

    def headed(self, words: str) -> Node | None:
        return self._by_heading.get(_section_name(words))

    def counted_by(self, sentence: Sentence, phrase: Phrase) -> Node | None:
        """The section that a phrase counts, as `Four short notes` does the one `Short notes`."""
        spelt_out = _HEADING_THEN_COUNT.search(sentence.folded[: phrase.end][-16:])
        if spelt_out and (section := self._by_heading.get(spelt_out[1])):
            return section if section is not sentence.node else None
        if not phrase.vague:
            return None
        named = self._by_word.get(_counted_word(sentence, phrase), [])
        return named[0] if len(named) == 1 and named[0] is not sentence.node else None


def following_list(sentence: Sentence, phrase: Phrase, is_last: bool) -> Counted:
    """The list that follows a count, in its sentence or below its line."""
    parts = enumeration(sentence.folded, phrase.end)
    if len(parts) < 2:
        return _below(sentence, phrase, is_last)
    of_the_brief = not sentence.scope and bool(phrase.noun) and not phrase.vague
    sure = all(map(find_ids, parts)) or (of_the_brief and len(parts) > 2)
    named = tally("named after it", [sentence.node] * len(parts))
    return Counted([named], "likely" if sure else "possible")


def _below(sentence: Sentence, phrase: Phrase, is_last: bool) -> Counted:
    entries = listed_under(sentence.node) if is_last and _leads_a_list(sentence) else []
    if not entries and (is_last or CUES.says("counting.ahead", sentence.folded)):
        entries = listed_after(sentence.node)
    if len(entries) < 2:
        return Counted([])
    promised = phrase.noun or CUES.says(
        "counting.listed", sentence.folded[phrase.start : phrase.end + 8]
    )
    points_ahead = CUES.precedes("counting.ahead", sentence.folded, phrase.end)
    next_to_it = points_ahead or len(sentence.folded) - phrase.end < _NEAR_THE_END
    next_to_it = next_to_it and (points_ahead or bool(sentence.node.children))
    of_the_table = (
        is_last
        and entries[0].block.shape is Shape.ROW
        and CUES.says("counting.tables", sentence.folded[: phrase.start])
    )
    sure = (of_the_table or (promised and next_to_it)) and phrase.stated > 1 and not phrase.partial
    return Counted([tally("entries under it", entries)], "likely" if sure else "possible")


def _leads_a_list(sentence: Sentence) -> bool:
    node = sentence.node
    if sentence.start + len(sentence.folded) < len(sentence.text.folded):
        return False
    heads_an_item = sentence.scope and sentence.scope.node is node
    is_heading = node.is_head and headings.is_title_like(node.block) and not heads_an_item
    return is_heading or sentence.folded.endswith(":")


def _heading_words(heading: str) -> set[str]:
    """A short heading's English stems, and its pairs of Chinese characters."""
    if len(heading) > _LONGEST_HEADING:
        return set()
    pairs = set(character_pairs(heading if len(heading) < 10 else ""))
    return pairs | {stem(word) for word in re.findall("[a-z-]+s", heading.lower())}


def _counted_word(sentence: Sentence, phrase: Phrase) -> str:
    """What a phrase counts, spelt as `_heading_words` would."""
    written = sentence.folded[phrase.start : phrase.end]
    if written.isascii():
        return stem(written.lower().rpartition(" ")[2])
    after = re.match(r"[\u4e00-\u9fff]{2}", sentence.folded[phrase.end :])
    if after and not sentence.folded[: phrase.start].endswith("的"):
        return after[0]
    return sentence.folded[: phrase.start].rstrip(" :共的有")[-2:]


def _section_name(words: str) -> str:
    return re.split(r"[\[(]", words)[0].strip()
