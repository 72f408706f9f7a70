"""Find the counts that a brief gives of its own parts: `five items`, `三源`, `Papers: 6`."""

import re
from collections.abc import Iterator

from claimflow import names
from claimflow.briefs.claims.flags import FlagNodes
from claimflow.briefs.counts.actual import Counted, Tallies
from claimflow.briefs.counts.lists import Sections, following_list
from claimflow.briefs.counts.phrases import Phrase, counts_in, find_phrases
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Count, Tally
from claimflow.briefs.structure.nodes import Node, Rank, Role
from claimflow.briefs.structure.scopes import Layout
from claimflow.briefs.structure.sentences import Sentence
from claimflow.quantities import Vocabulary
from claimflow.quantities.miscopies import may_be_slip
from claimflow.quantities.quantity import BOUNDS

_MOST_DOUBTS = 30
_MISCOUNT = 0.3
# In a longer list, it is likelier that one entry was misread than that the author miscounted.
_LONGEST_SURE_COUNT = 15
_CONTENTS_COUNT = re.compile(r"[\[(](?:\w+: ?)?([0-9]{1,3})[\])]$")


class CountFinder:
    def __init__(self, layout: Layout, doubts: list[FlagNodes], tallies: Tallies) -> None:
        self._layout = layout
        self._tallies = tallies
        self._doubt_of = {part: doubt for doubt in doubts for node in doubt for part in node.walk()}
        self._sections = Sections(layout)
        self._first_item = min((item.node.block.line for item in layout.items), default=0)
        self._last_item = max((item.node.last_line for item in layout.items), default=0)
        self._doubt_by_wording: dict[frozenset[str], FlagNodes] = {}

    def find(self, sentences: list[Sentence], vocabulary: Vocabulary) -> Iterator[Count]:
        phrased = [(sentence, find_phrases(sentence, vocabulary)) for sentence in sentences]
        for sentence, phrases in phrased:
            doubt = self._doubt_of.get(sentence.node)
            for phrase in phrases:
                if (
                    doubt
                    and phrase.noun == "sources"
                    and len(self._doubt_by_wording) < _MOST_DOUBTS
                ):
                    self._doubt_by_wording[_wording(sentence, phrase)] = doubt
        for sentence, phrases in phrased:
            for phrase in phrases:
                yield from _count(sentence, phrase, self._counted(sentence, phrase, phrases))
            if sentence.section is Role.REFERENCES and not phrases:
                yield from self._in_contents(sentence)

    def _counted(self, sentence: Sentence, phrase: Phrase, phrases: list[Phrase]) -> Counted:
        listed = following_list(sentence, phrase, is_last=phrase is phrases[-1])
        if phrase.noun == "sources" and (own := self._own_sources(sentence, phrase, listed)):
            return own
        if (
            sentence.section is Role.REFERENCES
            and sentence.node.rank != Rank.PARAGRAPH
            and not sentence.node.children
        ):
            return Counted(listed.tallies)
        if not self._speaks_of_itself(sentence):
            return listed
        if by_name := self._in_named_section(sentence, phrase):
            return by_name
        if not phrase.noun:
            return listed
        held = self._held(sentence, phrase, phrases)
        if held.reading == "possible" and listed.tallies:
            return listed
        of_the_list = listed.tallies if listed.reading != "possible" else []
        return held._replace(tallies=held.tallies + of_the_list)

    def _in_named_section(self, sentence: Sentence, phrase: Phrase) -> Counted | None:
        section = None if phrase.partial else self._sections.counted_by(sentence, phrase)
        tallies = self._tallies.under("items", section) if section else []
        if not tallies:
            return None
        subset = phrase.stated < tallies[0].count and (phrase.restricted or phrase.stated == 1)
        hidden = section and self._may_hide_items(section, phrase, tallies)
        return Counted(tallies, "possible" if subset else "likely" if hidden else "firm")

    def _may_hide_items(self, holder: Node, phrase: Phrase, tallies: list[Tally]) -> bool:
        """Whether enough works are cited for the count to be right and the outline misread."""
        cited = self._tallies.under("citations", holder)[:1]
        return any(tallies[0].count < phrase.stated <= found.count for found in cited)

    def _in_contents(self, sentence: Sentence) -> Iterator[Count]:
        """The count in a line of a table of contents that gives a section's size: `Serving [4]`."""
        size = _CONTENTS_COUNT.search(sentence.folded)
        if size and (section := self._sections.headed(sentence.folded)):
            phrase = Phrase(size.start(), size.end(), int(size[1]), "items")
            yield from _count(
                sentence, phrase, Counted(self._tallies.under("items", section), "firm")
            )

    def _speaks_of_itself(self, sentence: Sentence) -> bool:
        """Whether a sentence's counts are of the brief itself, and not of the item it stands in.

        Under a paper, `50 papers` is that paper's figure. A sign-off is under no paper.
        """
        if not sentence.scope and sentence.node not in self._doubt_of:
            return True
        signs_off = sentence.node.last_line >= len(self._layout.lines) - 1
        opens = sentence.node.block.line <= self._first_item and not sentence.cites
        among_many = len(self._layout.items) > 1
        return CUES.says("counting.this_brief", sentence.folded) or (
            among_many and (signs_off or opens) and CUES.says("counting.whole", sentence.folded)
        )

    def _own_sources(self, sentence: Sentence, phrase: Phrase, listed: Counted) -> Counted | None:
        """Tallies of the sources of the doubt or item that `three sources` is in, or recalls."""
        wording = _wording(sentence, phrase)
        recalled = (d for w, d in self._doubt_by_wording.items() if names.share_most(w, wording, 2))
        nodes = self._doubt_of.get(sentence.node) or next(recalled, None)
        sure = phrase.stated > 1 and not phrase.partial
        if not nodes and sentence.scope and not CUES.says("counting.this_brief", sentence.folded):
            nodes = [sentence.scope.node]
            aside = sentence.role is not Role.REPORT or sentence.node.is_source_line
            sure = sure and (aside or CUES.says("counting.corroborating", sentence.folded))
        if not nodes:
            return None
        tallies = self._tallies.sources_of(*nodes) + listed.tallies
        return Counted(tallies, "likely" if sure else "possible")

    def _held(self, sentence: Sentence, phrase: Phrase, phrases: list[Phrase]) -> Counted:
        """Tallies of a phrase's noun in the section where it stands, and in the whole brief."""
        node, root = sentence.node, self._layout.root
        of_doubts = phrase.vague and phrase.noun == "items" and sentence.section is Role.DOUBTS
        noun = "flags" if of_doubts else phrase.noun
        holder = next((n for n in (node, *node.ancestors()) if self._tallies.under(noun, n)), root)
        tallies = self._tallies.under(noun, holder)
        if holder is not root and holder is not node:
            tallies = tallies + self._tallies.under(noun, root)
        clause = sentence.folded[slice(*sentence.clause(phrase.start))]
        if noun == "papers" and (not tallies or CUES.says("counting.citing", clause)):
            tallies = tallies + self._tallies.under("citations", root)
        if phrase.partial or not tallies or not _is_total(phrase, phrases, tallies):
            return Counted(tallies)
        counts = {found.count for found in tallies}
        if _leaves_the_total_to_others(sentence, phrase, phrases, counts):
            return Counted(tallies)
        heads_them = holder is node
        framing = heads_them or not self._first_item < node.block.line <= self._last_item
        subset = phrase.stated < min(counts) and (phrase.restricted or phrase.stated == 1)
        unmarked = not framing or subset or (phrase.vague and not heads_them)
        if (subset and phrase.stated == 1) or (unmarked and not phrase.whole):
            return Counted(tallies)
        as_cited = noun != "flags" and self._may_hide_items(holder, phrase, tallies)
        unsure = (
            noun == "sources"
            or subset
            or as_cited
            or (phrase.stated < min(counts) and _may_be_a_share(sentence, phrase, phrases))
            or not (phrase.whole or heads_them or (framing and noun == "flags"))
        )
        return Counted(tallies, "likely" if unsure else "firm")


def _count(sentence: Sentence, phrase: Phrase, counted: Counted) -> Iterator[Count]:
    if phrase.qualifier in BOUNDS and not phrase.noun:
        return  # any list would fit such as `≤60 tokens`
    mention = sentence.mention(phrase.start, phrase.end)
    tallies, reading = counted
    is_near = bool(tallies) and _may_be_miscounted(phrase.stated, tallies[0], reading)
    if reading == "firm" and tallies and tallies[0].count > _LONGEST_SURE_COUNT:
        reading = "likely"
    noun = phrase.noun or "entries"
    count = Count(mention, sentence.shown, noun, phrase.stated, tallies, reading, phrase.qualifier)
    if any(count.allows(found.count) for found in tallies) or (is_near and reading != "possible"):
        yield count


def _may_be_miscounted(stated: int, tally: Tally, reading: str) -> bool:
    """Whether a count is near enough to a tally to be a miscount, and not of something else."""
    held = tally.count
    if reading == "firm" and not tally.what.startswith("entries"):
        return held > 1 and may_be_slip(stated, held)
    return held > 1 and abs(stated - held) <= max(1, round(_MISCOUNT * max(stated, held)))


def _is_total(phrase: Phrase, phrases: list[Phrase], tallies: list[Tally]) -> bool:
    """Whether a phrase may be the total. In `two papers on A and three papers on B`, neither is."""
    alike = [other for other in phrases if other.noun == phrase.noun and not other.partial]
    if len(alike) < 2:
        return True
    adds_up = any(found.count == sum(other.stated for other in alike) for found in tallies)
    return phrase is alike[0] and all(phrase.stated > o.stated for o in alike[1:]) and not adds_up


def _leaves_the_total_to_others(
    sentence: Sentence, phrase: Phrase, phrases: list[Phrase], held: set[int]
) -> bool:
    """Whether the sentence goes on to what is held: `two papers and a post`, `the best two`."""
    apart = (o.start for o in phrases if o.start > phrase.start and o.noun not in ("items", ""))
    rest = sentence.folded[phrase.end : next(apart, None)].strip()
    if added := CUES.pattern("counting.adding").match(rest):
        more = [1] if re.match(" an? ", rest[added.end() :]) else counts_in(rest)
        return any(phrase.stated + count in held for count in more)
    return phrase.stated > max(held) and not held.isdisjoint(counts_in(rest))


def _may_be_a_share(sentence: Sentence, phrase: Phrase, phrases: list[Phrase]) -> bool:
    """Whether a count may be of only a part, as in `2 papers come with code`."""
    rest = sentence.folded[phrase.end : sentence.clause(phrase.start)[1]]
    predicate = CUES.pattern("counting.whole").sub("", rest).strip()[:1].isalpha()
    return predicate or any(o.noun == "items" and o.stated > phrase.stated for o in phrases)


def _wording(sentence: Sentence, phrase: Phrase) -> frozenset[str]:
    return names.content_words(sentence.rest_of_clause(phrase.start, phrase.end))
