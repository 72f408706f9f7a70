"""Which parts of the outline rest on which sources, and which of those are the brief's items."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from claimflow.briefs import cues, names
from claimflow.briefs.blocks import Shape
from claimflow.briefs.nodes import Node, Rank, Role
from claimflow.briefs.ranks import names_a_section
from claimflow.briefs.references import Cite, is_repository, work
from claimflow.briefs.titles import cited_by_title, is_about_a_work, title_of
from claimflow.briefs.voices import label_role
from claimflow.model import Ref

_MOST_REFS = 8
_OPENING = 100
_SAMPLE = 30
_KINDS = ("arxiv", "placeholder", "url", "title")


@dataclass(slots=True, eq=False)
class Scope:
    """A node, with all under it, that is about one work. `section` is the role of its section."""

    node: Node
    title: str
    refs: list[Ref]
    section: Role | None
    outer: "Scope | None" = None

    @property
    def subject(self) -> str:
        """One key for all the scopes that are about the same work."""
        return work(self.refs[0]) if self.refs else self.title


@dataclass(slots=True)
class Layout:
    root: Node
    lines: list[str]
    scopes: list[Scope] = field(default_factory=list)
    scope_of: dict[Node, Scope | None] = field(default_factory=dict)
    section_of: dict[Node, Role | None] = field(default_factory=dict)
    items: list[Scope] = field(default_factory=list)


def lay_out(root: Node, lines: list[str]) -> Layout:
    layout = Layout(root, lines)
    _visit(root, None, None, False, layout)
    outermost = [scope for scope in layout.scopes if not scope.outer]
    layout.items = _without_asides([scope for scope in outermost if not scope.section]) or [
        scope for scope in outermost if scope.section is not Role.DOUBTS
    ]
    return layout


def _without_asides(scopes: list[Scope]) -> list[Scope]:
    """Among numbered items or headings, an opening or closing paragraph that cites is no item."""
    headed = [scope for scope in scopes if scope.node.rank <= Rank.LISTED]
    if len(headed) < 2:
        return scopes
    return [
        s
        for s in scopes
        if s.node.rank != Rank.PARAGRAPH or (s.node.parent and s.node.parent.rank > 1)
    ]


def _visit(
    node: Node, outer: Scope | None, section: Role | None, among_items: bool, layout: Layout
) -> None:
    if node.role is Role.DOUBTS or (node.role and not outer):
        section = node.role
    if outer and any(ref.kind != "title" for ref in outer.refs):
        # Under a source, words in quotation marks are a phrase of it.
        node.cites = [[c for c in found if c.ref.kind != "title"] for found in node.cites]
    refs = [] if node.role is Role.DOUBTS else _refs(node, outer, section)
    is_new = bool(refs) and not (outer and outer.subject == work(refs[0]))
    scope = outer
    if is_new or (not outer and not section and _is_unsourced_item(node, among_items)):
        scope = Scope(node, title_of(node), refs, section, outer)
        layout.scopes.append(scope)
    layout.scope_of[node], layout.section_of[node] = scope, section
    item_styles = set() if scope else _item_styles(node)
    for child in node.children:
        _visit(child, scope, section, child.style in item_styles, layout)


def _refs(node: Node, outer: Scope | None, section: Role | None) -> list[Ref]:
    under_a_source = bool(outer and outer.refs)
    if node.is_source_line and outer:
        return []
    if under_a_source and not node.is_head and not _opens_with_a_work(node):
        return []
    declared = [*node.all_cites, *node.source_cites()]
    has_id = any(cite.ref.kind in ("arxiv", "placeholder") for cite in declared)
    if not (has_id and node.rank > 1) and _gathers_works(node, declared):
        return []
    if under_a_source or section:
        return _ordered(declared)
    if not has_id:
        declared += _cited_in_passing(node, has_page=bool(declared))
    return _ordered(declared) or cited_by_title(node)


def _ordered(cites: Iterable[Cite]) -> list[Ref]:
    """Papers before pages, and code last. Of one paper, the first spelling with a version."""
    best: dict[str, Ref] = {}
    for cite in cites:
        known = best.setdefault(work(cite.ref), cite.ref)
        if known.key == work(known) != cite.ref.key:
            best[work(known)] = cite.ref
    ranked = sorted(best.values(), key=lambda ref: (_KINDS.index(ref.kind), is_repository(ref)))
    return ranked[:_MOST_REFS]


def _opens_with_a_work(node: Node) -> bool:
    """Whether a block under one source turns to another, rather than comparing with it."""
    cite = next((c for c in node.all_cites if c.is_paper and c.mention), None)
    if not cite or cite.start >= _OPENING or label_role(node.label):
        return False
    before = node.block.texts[0].folded[: cite.start]
    if node.block.shape is Shape.ROW:
        return True
    if node.block.shape is Shape.ENTRY:
        return not cues.occurs("baselines", before) or bool(names.own_name(node.words))
    return (cite.linked and len(before) < 8) or names.is_coined(names.own_name(node.words))


def _gathers_works(node: Node, declared: list[Cite]) -> bool:
    """Whether a node is a section or a whole digest, whatever link stands at its top."""
    if not node.is_head or node.is_tagged:
        return False
    if node.rank > 1 and is_about_a_work(node) and names.is_coined(names.own_name(title_of(node))):
        return False
    own = {work(cite.ref) for cite in declared}
    has_paper = any(cite.is_paper for cite in declared)
    others: set[str] = set()
    for part in node.walk():
        # A paper's summary may cite its neighbours in passing.
        if not (has_paper and part.rank == Rank.PARAGRAPH and not part.is_source_line):
            cited = [
                cite
                for cite in part.all_cites
                if cite.is_paper or not (has_paper or is_repository(cite.ref))
            ]
            others.update(work(cite.ref) for cite in cited[:1] if work(cite.ref) not in own)
        if len(others) > (3 if has_paper else 1):
            return not (
                node.numbering and not node.is_chapter and (declared or not _lists_works(node))
            )
    return False


def _lists_works(node: Node) -> bool:
    return (
        sum(
            bool(child.all_cites or child.source_cites()) and child.rank != Rank.PARAGRAPH
            for child in node.children
        )
        > 1
    )


def _cited_in_passing(node: Node, has_page: bool) -> list[Cite]:
    """The source that a head's text cites, as in `We read X (arXiv …)`."""
    if node.rank > Rank.LISTED:
        return []
    name = names.own_name(title_of(node))
    for child in node.children:
        found = (
            list(child.cites_within()) if not child.is_head or child.role is Role.REFERENCES else []
        )
        if not found or child.is_source_line:
            continue
        if has_page:
            return found if name and name in child.block.folded[:_OPENING] else []
        if _has_another_name(child, name) and child.role is not Role.REFERENCES:
            return []
        if is_about_a_work(node) and not label_role(child.label):
            return found
        return (
            found
            if child.rank <= Rank.PARAGRAPH != Rank.LISTED and _is_about_one_paper(node, child)
            else []
        )
    return []


def _has_another_name(child: Node, name: str) -> bool:
    title = title_of(child)
    titled = names.is_paper_title(title) or names.is_coined(names.own_name(title))
    return child.rank != Rank.PARAGRAPH and titled and not (name and name in title)


def _is_about_one_paper(node: Node, citing: Node) -> bool:
    if citing.rank == Rank.LISTED or any(
        child.is_head and child.numbering for child in node.children
    ):
        return False
    cited = {work(cite.ref): cite for cite in node.cites_within() if not is_repository(cite.ref)}
    return len(cited) == 1 and all(cite.is_paper for cite in cited.values())


def _item_styles(node: Node) -> set[tuple[int, str, str]]:
    """The styles of children of which at least half cite a work of their own."""
    balance: dict[tuple[int, str, str], int] = {}
    for child in node.children[:_SAMPLE]:
        if child.rank != Rank.PARAGRAPH and not child.role and not child.is_chapter:
            near = [child, *(part for part in child.children[:8] if not part.is_head)]
            cites = any(part.all_cites for part in near) and not _lists_works(child)
            balance[child.style] = balance.get(child.style, 0) + (1 if cites else -1)
    return {style for style, lead in balance.items() if lead >= 0}


def _is_unsourced_item(node: Node, among_items: bool) -> bool:
    """An entry that cites nothing is an item if it is numbered as one, or its siblings cite."""
    if node.rank == Rank.ROOT or (
        node.is_head and names_a_section(node.words) and not node.numbering
    ):
        return False
    if node.numbering and node.numbering.style == "word":
        return not cues.pattern("doubts", "nouns.flags").search(node.numbering.word)
    if any(node.cites_within()) or node.is_chapter:
        return False
    numbered_head = (
        node.is_head and node.numbering and not node.is_tagged and not names_a_section(node.words)
    )
    return among_items or bool(
        numbered_head and not any(c.is_head and c.numbering for c in node.children)
    )
