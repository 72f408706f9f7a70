"""The ways in which a reader might count a brief's items, papers, flags and sources."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from claimflow import names
from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.blocks import Shape
from claimflow.briefs.claims.figures import FoundFigure
from claimflow.briefs.claims.flags import FlagNodes
from claimflow.briefs.records import Tally
from claimflow.briefs.structure.nodes import Node, Rank, Role
from claimflow.briefs.structure.scopes import Layout, Scope
from claimflow.briefs.structure.sentences import Sentence
from claimflow.text.sentences import ASIDE

_LINES_SHOWN = 12


class Counted(NamedTuple):
    """The tallies that a phrase may count, and how surely it does, as in `Count`."""

    tallies: list[Tally]
    reading: Literal["firm", "likely", "possible"] = "possible"


def tally(what: str, nodes: Sequence[Node]) -> Tally:
    return Tally(what, len(nodes), [node.block.line for node in nodes[:_LINES_SHOWN]])


def listed_under(node: Node) -> list[Node]:
    """The entries or rows that a line leads into."""
    children = node.children
    if len(children) == 1 and children[0].rank == Rank.PARAGRAPH:
        children = children[0].children
    entries = [c for c in children if c.block.shape in (Shape.ENTRY, Shape.ROW) or c.numbering]
    return [entry for entry in entries if entry.style == entries[0].style]


def listed_after(node: Node) -> list[Node]:
    """The entries or rows that directly follow a paragraph."""
    siblings = node.parent.children if node.parent and node.rank == Rank.PARAGRAPH else [node]
    at = bisect_right(siblings, node.block.line, key=lambda sibling: sibling.block.line)
    return list(
        takewhile(lambda n: n.rank != Rank.PARAGRAPH and not n.is_head, islice(siblings, at, None))
    )


class Tallies:
    """Counts the items, papers, flags, citations and sources under any node of a brief."""

    def __init__(
        self,
        layout: Layout,
        doubts: list[FlagNodes],
        sentences: list[Sentence],
        found: list[FoundFigure],
        attribution: Attribution,
    ) -> None:
        self._attribution = attribution
        self._items_under: defaultdict[Node, list[Scope]] = defaultdict(list)
        for item in layout.items:
            for holder in item.node.ancestors():
                self._items_under[holder].append(item)
        self._doubts_under: defaultdict[Node, list[Node]] = defaultdict(list)
        for first, *_ in doubts:
            for holder in first.ancestors():
                self._doubts_under[holder].append(first)
        self._sentences: defaultdict[Node, list[Sentence]] = defaultdict(list)
        for sentence in sentences:
            self._sentences[sentence.node].append(sentence)
        self._found: defaultdict[Node, list[FoundFigure]] = defaultdict(list)
        for entry in found:
            self._found[entry.sentence.node].append(entry)
        self.under, self.sources_of = cache(self._under), cache(self._sources_of)

    def _under(self, noun: str, node: Node) -> list[Tally]:
        """The ways to count a kind of thing under a node, the likeliest first. None is zero."""
        ways = {
            "items": self._items,
            "papers": self._papers,
            "flags": self._flags,
            "citations": self._citations,
        }
        return [found for found in ways.get(noun, self._all_sources)(node) if found.count]

    def _sources_of(self, *nodes: Node) -> list[Tally]:
        """The ways to count the sources of one doubt or one item."""
        return [found for found in self._own_sources(list(nodes)) if found.count]

    def _items(self, node: Node) -> Iterable[Tally]:
        items = self._items_under[node]
        yield from _ways_to_count("items", items)
        if not items:
            yield tally("flags", self._doubts_under[node])
        if not items and not self._doubts_under[node]:
            yield tally("entries", listed_under(node))

    def _papers(self, node: Node) -> Iterable[Tally]:
        items = self._items_under[node]
        papers = [item for item in items if not item.refs or item.refs[0].kind != "url"]
        yield from _ways_to_count("papers", papers)
        # A journal's paper is cited by an address too.
        journals = any(ref.is_paper and not ref.is_arxiv for item in items for ref in item.refs)
        yield from _ways_to_count("papers", items) if journals else ()

    def _citations(self, node: Node) -> Iterable[Tally]:
        cited = {
            (cite.ref.kind, cite.ref.work): part
            for part in node.walk()
            for cite in part.all_cites
            if cite.is_arxiv
        }
        yield tally("papers cited", list(cited.values()))
        yield tally("arXiv ids", [part for (kind, _), part in cited.items() if kind == "arxiv"])

    def _flags(self, node: Node) -> Iterable[Tally]:
        flags = self._doubts_under[node]
        yield tally("flags", flags)
        if flags:
            yield tally("flags in one list", [f for f in flags if f.parent is flags[-1].parent])

    def _all_sources(self, node: Node) -> Iterable[Tally]:
        for part in node.walk():
            if part.role is Role.REFERENCES:
                yield tally("sources listed", listed_under(part) or part.children)
        cited = {cite.ref.work: part for part in node.walk() for cite in part.all_cites}
        yield tally("sources cited", list(cited.values()))
        yield tally("items with a source", [i.node for i in self._items_under[node] if i.refs])

    def _own_sources(self, nodes: FlagNodes) -> Iterable[Tally]:
        parts = [part for node in nodes for part in node.walk()]
        named = {
            marker.basis.subject: part
            for part in parts
            for sentence in self._sentences[part]
            for marker in self._attribution.markers[sentence]
        }
        if len(named) > 1:
            yield replace(tally("sources", list(named.values())), names=list(named)[:_LINES_SHOWN])
        yield self._values([found for part in parts for found in self._found[part]])
        for part in parts:
            if part.is_source_line and not part.children:
                written = ASIDE.sub("", part.words.partition(":")[2])
                yield tally(
                    "sources listed", [part] * len(re.split(r"\s\+\s|[;、]|,\s|\s/\s", written))
                )
            with_figures = [child for child in listed_under(part) if self._found[child]]
            if len(with_figures) > 1:
                yield tally("entries with a value", with_figures)

    @staticmethod
    def _values(found: list[FoundFigure]) -> Tally:
        """A tally of the different values given for one thing, since each source gives one."""
        values: defaultdict[str, dict[float, FoundFigure]] = defaultdict(dict)
        for entry in found:
            quantity = entry.figure.quantity
            if quantity.dimension != "number":
                values[quantity.dimension].setdefault(quantity.value, entry)
        most = list(max(values.values(), key=len, default={}).values())
        engines = Counter(_measured_thing(entry) for entry in most)
        if len(engines) > 1 and min(engines.values()) > 1:
            most = [
                entry for entry in most if _measured_thing(entry) == engines.most_common(1)[0][0]
            ]
        nodes = [entry.sentence.node for entry in most] if len(most) > 1 else []
        return tally("values of one thing", nodes)


def _ways_to_count(what: str, items: list[Scope]) -> Iterable[Tally]:
    """Tallies of items: each work once, each entry, and the first series if others follow it."""
    yield tally(what, list({item.subject: item.node for item in reversed(items)}.values())[::-1])
    yield tally(
        f"entries about {what}" if what == "papers" else "entries", [item.node for item in items]
    )
    main = [item.node for item in items if item.node.style == items[0].node.style]
    if 1 < len(main) < len(items):
        yield tally(f"main {what}", main)


def _measured_thing(found: FoundFigure) -> str:
    """The last name before a figure, such as an engine's."""
    before = found.sentence.folded[: found.figure.quantity.start][-24:]
    named = [word for word in names.with_capitals(before) if not word.isupper()]
    return named[-1] if named else ""
