"""Each citation of a paper, with the words beside it that may name the paper."""

import re
from collections.abc import Iterator
from itertools import islice

from claimflow import names
from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.nodes import Node, Rank
from claimflow.briefs.structure.references import Cite
from claimflow.briefs.structure.scopes import Layout, Scope
from claimflow.briefs.structure.titles import title_of
from claimflow.briefs.text import Text
from claimflow.identifiers import find_ids, without_paths
from claimflow.records import Citation, Ref
from claimflow.text.folding import fold_text

_REACH = 260
_FILLER = CUES.source("link_words")
_PREFIX = re.compile(rf"(?:{_FILLER}|[\s:#.,-]|10\.48550/|(?<![\w.])[0-9]{{1,5}}-){{1,12}}$", re.I)
_BEFORE_BREAK = re.compile(
    r".*(?:[。;、|·()\[\]【】\n]|\s[+/](?:\s|$)|,(?=\S)|(?<=[a-z]{3})\.\s(?=.))", re.S
)
_AFTER = re.compile(r"[\s\])】:—–·-]*[(]?(?P<words>(?:(?!\s[+/]\s|\.\s|,\S)[^。;、|·()\[\]\n])*)")
_KIND_OF_WORK = re.compile(
    r"\s*(?:论文|一文|原文|系统|框架|方法|paper|preprint)?[\s,.:—–-]*$", re.I
)
_AND = r"\s?(?:,? and |[,;、/&和与及])\s?"
_ANOTHER_ID = re.compile(rf"{_AND}(?:arxiv\W{{0,2}})?[0-9]{{4}}\.[0-9]", re.I)
_LIST_OF_NAMES = re.compile(rf"(?:[A-Za-z][\w+.-]*+{_AND})+$", re.ASCII)
_LAST_NAME = re.compile(r"(?:[A-Z0-9][\w+.'-]*+ ){0,4}[A-Za-z][\w+²³.'-]*$", re.ASCII)


def find_citations(layout: Layout) -> list[Citation]:
    found = []
    for node in layout.root.walk():
        for column, cites in enumerate(node.cites):
            for cite in cites:
                if cite.is_arxiv and cite.mention:
                    beside = map(_tidy, _names(node, column, cite, layout.scope_of[node]))
                    unique = list(dict.fromkeys(filter(None, beside)))
                    found.append(
                        Citation(ref=cite.ref, mention=cite.mention, shown=cite.shown, names=unique)
                    )
    return found + list(_titles_as_heads(layout))


def _tidy(words: str) -> str:
    """Words without the ids, addresses and file names among them, if any others are left."""
    words = without_paths(words[:_REACH])
    for found in reversed(find_ids(words)):
        words = words[: found.start] + words[found.end :]
    words = re.sub(rf"\((?:{_FILLER}|[^\w()])*\)|\[+\]+", " ", words, flags=re.I)
    words = re.sub(r"^[^\w《\"“]+|[\s(\[,:—–-]+$", "", words)
    return words if re.search(r"[^\W\d]", re.sub(_FILLER, "", words, flags=re.I)) else ""


def _names(node: Node, column: int, cite: Cite, scope: Scope | None) -> Iterator[str]:
    text = node.block.texts[column]
    if cite.ref.kind == "title" or (cite.linked and not cite.shown):
        yield text.folded[cite.start : cite.end]
    if cite.ref.kind == "title":
        return
    is_main = scope is not None and scope.subject == cite.ref.work
    is_declared = scope and (scope.node.rank == Rank.ROOT or cite in scope.node.source_cites())
    if scope and is_main and node is not scope.node and is_declared and _is_first(cite, scope):
        yield from _in_heading(scope.node)
    alone = scope is not None and sum(ref.kind != "url" for ref in scope.refs) == 1
    heads_it = scope is not None and node is scope.node and is_main and alone
    if heads_it and _is_headed(node):
        yield from _in_heading(node)
    if node.block.shape is not Shape.FIELD:
        yield from _beside(text, cite, is_only=len(node.cites[column]) == 1)
    opening = names.lead(node.words)
    if (
        len(node.all_cites) == 1
        and cite.start < _REACH // 2
        and names.WORD.fullmatch(opening)
        and names.is_coined(opening)
        and not _name_before(text, cite)
    ):
        yield opening
    if heads_it and node.block.shape is Shape.ROW:
        yield from _in_row(node, text, cite)


def _is_first(cite: Cite, scope: Scope) -> bool:
    """Whether a citation is among its item's first. Further down, an id has words of its own."""
    top = islice((c for c in scope.node.cites_within() if c.is_arxiv), 4)
    return cite in top


def _is_headed(node: Node) -> bool:
    """Whether a block opens with a title: a bold `Label:` is none."""
    text = node.block.texts[0]
    if node.block.shape is Shape.ROW:
        return False
    if node.is_head or (node.children and headings.is_title_like(node.block)):
        return True
    bold = headings.strong_opening(text)
    return bool(bold) and ":" not in text.folded[text.strong[0][1] - 1 : text.strong[0][1] + 1]


def _in_heading(node: Node) -> Iterator[str]:
    fields = [part for part in islice(node.walk(), 1, 12) if part.block.shape is not Shape.ROW]
    titles = [field for field in fields if CUES.pattern("title_labels").fullmatch(field.label)]
    return (fold_text(title_of(holder)) for holder in (*titles, node))


def _in_row(node: Node, text: Text, cite: Cite) -> Iterator[str]:
    if cite.start < _REACH:
        yield text.folded[: cite.start].rpartition("(")[0]
    for cell in node.block.texts[:6]:
        if cell is not text and len(cell.folded) < _REACH:
            yield cell.folded
        elif cell is not text and cell is node.block.texts[0]:
            yield fold_text(title_of(node))


def _beside(text: Text, cite: Cite, is_only: bool) -> Iterator[str]:
    before = _name_before(text, cite)
    yield before
    if before and _ANOTHER_ID.match(text.folded, cite.end):
        yield from _listed_with(before, text.folded[max(0, cite.start - _REACH) : cite.start])
    among_links = cite.linked and len(text.links) > 1
    # In `id · Name id`, the name is the next paper's.
    is_listed = not is_only and text.folded[cite.end :].lstrip(" )]").startswith("·")
    if not (among_links or is_listed) and (not _tidy(before) or (is_only and cite.start < 20)):
        yield _words_after(text, cite)


def _listed_with(name: str, words: str) -> list[str]:
    """The names listed before `name`. In `A and B (id, id)`, the id beside B belongs to A."""
    listed = _LIST_OF_NAMES.search(words.rpartition(name)[0][-80:])
    return [word for word in names.WORD.findall(listed[0]) if word != "and"] if listed else []


def _name_before(text: Text, cite: Cite) -> str:
    """The name or the title that ends where a citation begins."""
    first = max(0, cite.start - _REACH)
    words = text.folded[first : cite.start]
    prefix = _PREFIX.search(words[-60:])
    words = words[: len(words) - len(prefix[0])] if prefix else words
    words = words.rstrip("([【< ")
    end = first + len(words)
    for start, stop in _marked_ending_near(text, end):
        return text.folded[start:stop]
    if quoted := re.search(r"[《\"“「]([^《\"“「]+)[》\"”」]$", words):
        return quoted[1]
    words = _KIND_OF_WORK.sub("", words[-_REACH:], count=1) if words[-1:] != ")" else ""
    broken = _BEFORE_BREAK.match(words)
    words = words[broken.end() if broken else 0 :].strip()
    if names.is_paper_title(words):
        return words
    last = _LAST_NAME.search(words[-80:])
    return last[0] if last and not last[0].islower() else ""


def _marked_ending_near(text: Text, end: int) -> Iterator[tuple[int, int]]:
    if len(text.strong) + len(text.slanted) < 50:
        marked = (span for span in (*text.strong, *text.slanted) if 0 <= end - span[1] <= 1)
        yield from (span for span in marked if not text.folded[: span[1]].endswith(":"))


def _words_after(text: Text, cite: Cite) -> str:
    match = _AFTER.match(text.folded[cite.end : cite.end + _REACH])
    words = match["words"] if match else ""
    return "" if words[:1].islower() else words


def _titles_as_heads(layout: Layout) -> Iterator[Citation]:
    for scope in layout.scopes:
        if scope.refs == [Ref(kind="title", key=scope.title)] and not scope.node.all_cites:
            text = next(text for text in scope.node.block.texts if scope.title in text.shown)
            start = text.shown.index(scope.title)
            mention = text.mention(start, start + len(scope.title), layout.lines)
            yield Citation(ref=scope.refs[0], mention=mention)
