"""The places where a text cites something: ids, addresses, footnote marks and quoted titles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.text import Link, Text
from claimflow.identifiers import (
    ADDRESS,
    CODE_HOSTS,
    FILE_NAME,
    FoundId,
    find_ids,
)
from claimflow.model import Mention
from claimflow.names import is_paper_title
from claimflow.records import Ref
from claimflow.text.spans import Spans

_MARK = re.compile(r"\[\^?(?P<names>[\w -]{1,40}(?:, ?\w{1,3}){0,9})\]|【(?P<wide>[0-9]{1,3})】")
_DEFINITION = re.compile(r"[\[【]\^?(?P<name>[\w -]{1,40})[\]】]:?\s*")
_QUOTED = re.compile(r"《([^《》]{8,250})》|[\"“「]([^\"“”「」]{15,250})[\"”」]")
_REPOSITORY = re.compile(rf"https://(?:{CODE_HOSTS})(?!/blog/)/[^/]+/[^/]+")
_CLOCK = re.compile(r"(?<![0-9:])[0-2]?[0-9]:[0-5][0-9](?![0-9])")
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cite:
    """A place where a text cites a source.

    `start` and `end` span the id, the whole address, or the words of a link. A footnote mark has no
    mention, since the citation is written where the note is.
    """

    ref: Ref
    start: int
    end: int
    mention: Mention | None
    linked: bool = False
    shown: Mention | None = None
    """Where the words of a link give its id again."""

    @property
    def is_arxiv(self) -> bool:
        return self.ref.is_arxiv


Cites = dict[Block, list[list[Cite]]]
"""For each block, what each of its texts cites, in order."""


def is_side_link(ref: Ref) -> bool:
    """Whether an address is code, weights, a post or a video, and so the last place to look."""
    host = ref.work.partition("//")[2].partition("/")[0]
    return host in CUES.words("side_hosts") or bool(_REPOSITORY.fullmatch(ref.work))


def with_citing_headers(blocks: list[Block], lines: list[str]) -> Iterator[Block]:
    """The blocks, with a table's header as a row of its own if it cites a paper."""
    header: list[Text] = []
    for block in blocks:
        if block.header is not header:
            header = block.header
            cites = (cite for text in header for cite in _cites_in(text, lines))
            if cited := next((c.mention for c in cites if c.ref.kind == "arxiv"), None):
                yield Block(Shape.ROW, header, cited.line, cited.line)
        yield block


def find_cites(blocks: list[Block], lines: list[str]) -> tuple[Cites, set[Block]]:
    """What the blocks cite, and which of them are the notes that footnote marks point to."""
    cites = {
        block: [_cites_in(text, lines) if _may_cite(block) else [] for text in block.texts]
        for block in blocks
    }
    notes = _footnotes(blocks, cites)
    used: set[Block] = set()
    for block in blocks if notes else ():
        for text, found in zip(block.texts, cites[block], strict=True):
            for mark, defined in _footnote_marks(text, notes):
                # Each section may number its notes anew.
                note = next((one for one in defined if one.line >= block.line), block)
                if note is not block:
                    used.add(note)
                    found += [
                        replace(
                            cite, start=mark.start(), end=mark.end(), mention=None, linked=False
                        )
                        for cite in cites[note][0][:3]
                    ]
            found.sort(key=lambda cite: cite.start)
    return cites, used


def opaque_spans(text: Text, cites: list[Cite]) -> Spans:
    """The spans that hold no figure: addresses, file names, ids, times, marks, struck text."""
    spans = [
        match.span() for p in (ADDRESS, FILE_NAME, _CLOCK) for match in p.finditer(text.folded)
    ]
    spans += [(c.start, c.end) for c in cites if not c.linked and c.ref.kind != "title"]
    return Spans(spans + text.struck)


def _may_cite(block: Block) -> bool:
    """Whether a block may cite. Most front matter may not: it holds the site's own addresses."""
    if block.shape is not Shape.FIELD or "arxiv.org/" in block.folded:
        return True
    return bool(CUES.pattern("source_labels", "findings").search(block.marker))


def _cites_in(text: Text, lines: list[str]) -> list[Cite]:
    linked = [cite for link in text.links for cite in _linked(link, text, lines)]
    paper_links = Spans((cite.start, cite.end) for cite in linked if cite.is_arxiv)
    found = linked + [c for c in _in_words(text, lines) if not paper_links.overlaps(c.start, c.end)]
    struck = Spans(text.struck)
    found = [cite for cite in found if not struck.around(cite.start)]
    if not any(cite.is_arxiv for cite in found):
        found += _quoted_titles(text, lines)
    return sorted(found, key=lambda cite: cite.start)


def _linked(link: Link, text: Text, lines: list[str]) -> Iterator[Cite]:
    ids = find_ids(link.address)
    first, last = (ids[0].start, ids[0].end) if ids else (0, len(link.address))
    start, end = link.column + first, link.column + last
    mention = Mention(line=link.line, start=start, end=end, text=lines[link.line - 1][start:end])
    if ref := _id_ref(ids[0]) if ids else page_ref(link.address):
        at = text.folded.find(ref.work, link.start, link.end) if ids else -1
        shown = text.mention(at, at + len(ref.work), lines) if at >= 0 else None
        yield Cite(ref, link.start, link.end, mention, linked=True, shown=shown)


def _in_words(text: Text, lines: list[str]) -> Iterator[Cite]:
    addresses = Spans(match.span() for match in ADDRESS.finditer(text.folded))
    around = Spans([*addresses, *(match.span() for match in FILE_NAME.finditer(text.folded))])
    ids = find_ids(text.shown)
    for found in ids:
        start, end = around.around(found.start) or (found.start, found.end)
        yield Cite(_id_ref(found), start, end, text.mention(found.start, found.end, lines))
    with_id = Spans((found.start, found.end) for found in ids)
    for start, end in addresses:
        address = text.folded[start:end].rstrip(".:!?*")
        if not with_id.overlaps(start, end) and (ref := page_ref(address)):
            end = start + len(address)
            yield Cite(ref, start, end, text.mention(start, end, lines))


def _id_ref(found: FoundId) -> Ref:
    return Ref(kind="arxiv" if found.valid else "placeholder", key=found.key)


def page_ref(address: str) -> Ref | None:
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    host = (parts.hostname or "").removeprefix("www.")
    if parts.scheme not in ("http", "https") or not host or host in CUES.words("badge_hosts"):
        return None
    return (
        None if _PICTURE.search(parts.path) else Ref(kind="url", key=address.replace("&amp;", "&"))
    )


def _quoted_titles(text: Text, lines: list[str]) -> Iterator[Cite]:
    spans = [match.span(match.lastindex or 0) for match in _QUOTED.finditer(text.folded)]
    for start, end in spans + text.slanted:
        title = text.shown[start:end].strip(" ,.")
        if is_paper_title(title):
            yield Cite(Ref(kind="title", key=title), start, end, text.mention(start, end, lines))


def _footnotes(blocks: list[Block], cites: Cites) -> dict[str, list[Block]]:
    """By name, the blocks that could be footnotes or entries of a numbered reference list."""
    notes: dict[str, list[Block]] = defaultdict(list)
    listing, marker, repeats = False, "", 0
    for block in blocks:
        if block.shape in (Shape.HEADING, Shape.ROW) or not cites[block][0]:
            listing, marker = len(block.folded) < 40 and CUES.says("references", block.folded), ""
        elif definition := _DEFINITION.match(block.folded):
            notes[definition["name"].lower()].append(block)
        elif listing and block.marker.rstrip(".)、").isdecimal():
            # Markdown numbers a list that is typed 1., 1., 1. from its first entry on.
            repeats = repeats + 1 if block.marker == marker else 0
            marker = block.marker
            notes[str(int(marker.rstrip(".)、")) + repeats)].append(block)
    return notes


def _footnote_marks(
    text: Text, notes: dict[str, list[Block]]
) -> Iterator[tuple[re.Match[str], list[Block]]]:
    for mark in _MARK.finditer(text.folded):
        for name in (mark["names"] or mark["wide"]).lower().split(","):
            if name.strip() in notes:
                yield mark, notes[name.strip()]


def cited_papers(cites: Iterable[Cite]) -> set[str]:
    """The arXiv papers that are cited, without their versions."""
    return {cite.ref.work for cite in cites if cite.ref.kind == "arxiv"}
