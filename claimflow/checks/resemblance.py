"""Whether what a brief says of a paper resembles that paper's abstract."""

from bisect import bisect_right
from collections import Counter, defaultdict
from enum import Enum, auto

from claimflow.briefs import Extraction, cues, names
from claimflow.briefs.figures import value_key
from claimflow.briefs.references import ADDRESS, FILE_NAME, work
from claimflow.briefs.text import fold_text
from claimflow.model import Citation, Paper
from claimflow.quantities import Quantity, Vocabulary, parse

_HOUSEKEEPING = cues.pattern("link_words", "metadata", "source_labels", "opinions", "own_voice")
_LONGEST = 1500
_MOST_LINES = 60
_FEWEST_TERMS = 5
_MANY_TERMS = 0.5
_FEW_TERMS = 0.25


class Resemblance(Enum):
    FIGURES = auto()
    """The abstract holds the brief's figures."""
    TERMS = auto()
    """It holds most of the brief's terms."""
    UNCLEAR = auto()
    UNDESCRIBED = auto()
    FAINT = auto()
    """It lacks the brief's figures, or most of its terms."""
    NONE = auto()
    """It lacks both."""


class Descriptions:
    def __init__(self, extraction: Extraction, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lines = extraction.brief.lines
        self._items = extraction.items
        cited = {(c.mention.line, work(c.ref)) for c in extraction.citations}
        self._papers_on = Counter(line for line, _ in cited)
        self._results: defaultdict[tuple[int, str], list[Quantity]] = defaultdict(list)
        for figure in extraction.figures:
            if not figure.quantity.setting:
                self._results[figure.mention.line, figure.work].append(figure.quantity)

    def resemblance(self, citation: Citation, paper: Paper, name: str) -> Resemblance:
        lines = self._extent(citation)
        found, missing = self._figures(lines or [citation.mention.line], citation, paper)
        if found > missing:
            return Resemblance.FIGURES
        own_name = names.own_name(paper.title)
        if names.is_coined(own_name) and own_name in self._text(lines) and not names.own_name(name):
            return Resemblance.TERMS
        shared = self._shared_terms(lines, paper, name)
        no_figures = missing > 0 and not found
        if shared is None:
            return Resemblance.FAINT if no_figures else Resemblance.UNDESCRIBED
        if shared >= _MANY_TERMS + 0.1 * min(missing, 2) * no_figures:
            return Resemblance.TERMS
        if shared < _FEW_TERMS + 0.1 * (missing > 1) and no_figures:
            return Resemblance.NONE
        faint = no_figures or (shared < _FEW_TERMS and not found)
        return Resemblance.FAINT if faint else Resemblance.UNCLEAR

    def _extent(self, citation: Citation) -> list[int]:
        """The lines that describe a cited paper: its item's, or the one that cites it alone."""
        line = citation.mention.line
        at = bisect_right(self._items, line, key=lambda item: item.line)
        for item in self._items[max(at - 1, 0) : at]:
            papers = [work(ref) for ref in item.refs if ref.kind != "url"]
            if line <= item.last_line and papers == [work(citation.ref)]:
                return list(range(item.line, min(item.last_line, item.line + _MOST_LINES) + 1))
        return [line] * (self._papers_on[line] == 1)

    def _figures(self, lines: list[int], citation: Citation, paper: Paper) -> tuple[int, int]:
        """How many of the brief's results the abstract holds, and how many it lacks."""
        ours = {value_key(q) for line in lines for q in self._results[line, work(citation.ref)]}
        theirs = parse(f"{paper.title}. {paper.abstract}", self._vocabulary) if ours else []
        held = ours & set(map(value_key, theirs))
        # A round figure, such as 2×, occurs in many abstracts, so it takes two to count.
        telling = sum(len(value.strip("0.")) > 1 for _, value in held)
        return telling + (len(held) - telling) // 2, len(ours - held)

    def _text(self, lines: list[int]) -> str:
        return fold_text(" ".join(self._lines[line - 1][:_LONGEST] for line in lines)[:_LONGEST])

    def _shared_terms(self, lines: list[int], paper: Paper, name: str) -> float | None:
        text = self._text(lines)
        for noise in (ADDRESS, FILE_NAME, _HOUSEKEEPING):
            text = noise.sub(" ", text)
        terms = self._vocabulary.terms
        ours = {term for term in terms(text) - self._vocabulary.vague if term.isalpha()}
        ours -= terms(name) if " " not in name else set()
        if len(ours) < _FEWEST_TERMS:
            return None
        return len(ours & terms(f"{paper.title}. {paper.abstract}")) / len(ours)
