"""Telling a source from what a server sent in its place with status 200."""

from itertools import pairwise

from claimflow.records import Paper
from claimflow.sources.documents.content import Content
from claimflow.text import titles

# Nine real papers opened with 99% or more of their record's word pairs, and with its title.
# Against 1,500 other records they reached at most 13%, and a title likeness of 76.
SHARED_WORD_PAIRS = 0.5
TITLE_LIKENESS = 90
TITLE_REACH = 600
ABSTRACT_REACH = 4000


def is_paper(content: Content, paper: Paper) -> bool:
    """Whether the text opens with the paper's title, or with much of its abstract."""
    from rapidfuzz import fuzz

    texts = [content.title, content.abstract, *(passage.text for passage in content.passages[:40])]
    opening = titles.words(" ".join(texts)[:ABSTRACT_REACH])
    title = titles.letters(paper.title)
    if fuzz.partial_ratio(title, "".join(opening)[:TITLE_REACH]) >= TITLE_LIKENESS:
        return True
    pairs = set(pairwise(titles.words(f"{paper.title} {paper.abstract}")))
    return len(pairs.intersection(pairwise(opening))) >= SHARED_WORD_PAIRS * len(pairs)


def is_cut_off(data: bytes, earlier: bytes) -> bool:
    """Whether a page stops short of where its earlier copy ended."""
    lacks_end = b"</html>" in earlier.lower() and b"</html>" not in data.lower()
    return lacks_end or (len(data) < len(earlier.rstrip()) and earlier.startswith(data))


def is_replaced(content: Content, earlier: Content) -> bool:
    """Whether most of a page's text is gone, along with its title or half its length."""
    now, before = _texts(content), _texts(earlier)
    half = sum(map(len, before)) / 2
    if sum(map(len, now & before)) >= half:
        return False
    return content.title != earlier.title or sum(map(len, now)) < half


def _texts(content: Content) -> set[str]:
    cells = (cell.text for table in content.tables for cell in table.cells)
    return {*cells, *(passage.text for passage in content.passages)}
