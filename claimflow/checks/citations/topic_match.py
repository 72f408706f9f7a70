"""Whether what a brief says of a paper fits that paper's title and abstract."""

from bisect import bisect_right
from collections import Counter, defaultdict
from enum import Enum, auto
from functools import cached_property

from claimflow import names
from claimflow.briefs import ParsedBrief
from claimflow.briefs.cues import CUES
from claimflow.identifiers import without_paths
from claimflow.matching.abbreviations import find_long_forms
from claimflow.matching.lexicon import Lexicon
from claimflow.matching.source import read_source
from claimflow.quantities import Quantity, Vocabulary
from claimflow.records import Citation, Paper
from claimflow.text.folding import fold_text
from claimflow.text.words import keys_of

_HOUSEKEEPING = CUES.pattern("link_words", "metadata", "source_labels", "opinions", "own_voice")
_LONGEST = 2000
_MOST_LINES = 60
# Of a real summary's words, its own paper has over 0.3 in 99 cases of 100, and a paper drawn at
# random has under 0.17 in 3 of 4. Fewer words than this tell nothing.
FITS = 0.3
UNLIKE = 0.17
LEAST_WORDS = 8


class TopicFit(Enum):
    FIGURES = auto()
    """The abstract holds the brief's figures."""
    WORDS = auto()
    """The abstract holds many of the brief's words, or the brief has the paper's name."""
    UNCLEAR = auto()
    UNDESCRIBED = auto()
    BRIEFLY_UNLIKE = auto()
    """The brief says little of the paper, and none of that is in its title or abstract."""
    UNLIKE = auto()


def shared_words(description: str, paper: Paper, lexicon: Lexicon) -> tuple[float, float]:
    """The summed rarity of a folded text's words: of those that the paper has, and of all."""
    theirs = keys_of(fold_text(f"{paper.title}. {paper.abstract}"))
    weights: dict[str, float] = {}
    for key in keys_of(description):
        meanings = {key: 1.0} if key.isascii() else lexicon.translations.get(key, {})
        english = max(meanings, key=lambda word: (word in theirs, meanings[word]), default="")
        if english.isalpha():
            weight = max(meanings.values()) ** 2 * lexicon.rarity.get(english, 1)
            weights[english] = max(weight, weights.get(english, 0))
    return sum(weights[key] for key in weights.keys() & theirs), sum(weights.values())


class Descriptions:
    """What one brief says of each paper that it cites."""

    def __init__(self, brief: ParsedBrief, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._lexicon = vocabulary, lexicon
        self._lines = brief.visible
        self._items = brief.items
        cited = {(c.mention.line, c.ref.work) for c in brief.citations}
        self._papers_on = Counter(line for line, _ in cited)
        self._results: defaultdict[tuple[int, str], list[Quantity]] = defaultdict(list)
        for figure in brief.numbers:
            if not figure.quantity.setting:
                self._results[figure.mention.line, figure.work].append(figure.quantity)

    @cached_property
    def _squashed(self) -> str:
        return names.squash(" ".join(self._lines))

    def gives_title(self, paper: Paper) -> bool:
        """Whether the paper's title stands anywhere in the brief."""
        return names.is_paper_title(paper.title) and names.squash(paper.title) in self._squashed

    def fit(self, citation: Citation, paper: Paper, name: str) -> TopicFit:
        lines = self._extent(citation)
        if self._has_its_figures(lines or [citation.mention.line], citation, paper):
            return TopicFit.FIGURES
        text = fold_text(
            " ".join(" ".join(self._lines[n - 1].split()) for n in lines[:_MOST_LINES])
        )
        text, own_name = text[:_LONGEST], names.own_name(paper.title)
        if names.is_coined(own_name) and own_name in text and not names.is_coined(name):
            return TopicFit.WORDS
        coined = find_long_forms([paper.abstract]).keys() - self._lexicon.rarity.keys()
        if coined & keys_of(text) and not names.is_coined(name):
            return TopicFit.WORDS
        text = _HOUSEKEEPING.sub(" ", without_paths(text))
        text = text.replace(name, " ") if name else text
        shared, total = shared_words(text, paper, self._lexicon)
        if total < LEAST_WORDS:
            return TopicFit.BRIEFLY_UNLIKE if total >= 1 and not shared else TopicFit.UNDESCRIBED
        if shared >= FITS * total:
            return TopicFit.WORDS
        return TopicFit.UNLIKE if shared < UNLIKE * total else TopicFit.UNCLEAR

    def _extent(self, citation: Citation) -> list[int]:
        """The lines that describe a cited paper: its item's, or the one that cites it alone."""
        line = citation.mention.line
        at = bisect_right(self._items, line, key=lambda item: item.line)
        for item in self._items[max(at - 1, 0) : at]:
            papers = [ref.work for ref in item.refs if ref.kind != "url"]
            if line <= item.last_line and papers == [citation.ref.work]:
                return list(item.lines)
        return [line] if self._papers_on[line] == 1 else []

    def _has_its_figures(self, lines: list[int], citation: Citation, paper: Paper) -> bool:
        """Whether the abstract gives enough of the lines' figures. A round 2× alone is in many."""
        ours = {q.key: q for line in lines for q in self._results[line, citation.ref.work]}
        theirs = read_source(paper, None, self._vocabulary).figures if ours else ()
        held = ours.keys() & {figure.quantity.key for figure in theirs}
        digits = sum(ours[key].digits for key in held)
        return digits > 2 or (digits == 2 and len(held) == len(ours))
