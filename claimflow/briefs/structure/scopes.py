"""Which parts of the outline rest on which sources, and which of those are the brief's items."""

from dataclasses import dataclass, field

from claimflow import names
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.heading_levels import names_a_section
from claimflow.briefs.structure.nodes import Node, Rank, Role
from claimflow.briefs.structure.source_lines import declared_refs, lists_works, paper_of_note
from claimflow.briefs.structure.titles import title_of
from claimflow.records import Ref

_SAMPLE = 30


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
        return self.refs[0].work if self.refs else self.title


@dataclass(slots=True)
class Layout:
    """A brief's outline with its scopes and items, and the scope and section of each node."""

    root: Node
    lines: list[str]
    scopes: list[Scope] = field(default_factory=list)
    scope_of: dict[Node, Scope | None] = field(default_factory=dict)
    section_of: dict[Node, Role | None] = field(default_factory=dict)
    items: list[Scope] = field(default_factory=list)


def lay_out(root: Node, lines: list[str]) -> Layout:
    layout = Layout(root, lines)
    if refs := paper_of_note(root):
        layout.scopes.append(Scope(root, title_of(root), refs, None))
    _visit(root, next(iter(layout.scopes), None), None, False, layout)
    outermost = [scope for scope in layout.scopes if not scope.outer]
    layout.items = _without_asides([scope for scope in outermost if not scope.section]) or [
        scope for scope in outermost if scope.section is not Role.DOUBTS
    ]
    return layout


def _without_asides(scopes: list[Scope]) -> list[Scope]:
    """The scopes less top-level paragraphs, which are no items among headed or numbered ones."""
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
    refs = (
        []
        if node.role is Role.DOUBTS
        else declared_refs(node, outer.refs if outer else None, section)
    )
    is_new = bool(refs) and not (outer and outer.subject == refs[0].work)
    scope = outer
    if is_new or (not outer and not section and _is_unsourced_item(node, among_items)):
        scope = Scope(node, title_of(node), refs, section, outer)
        layout.scopes.append(scope)
    layout.scope_of[node], layout.section_of[node] = scope, section
    item_styles = set() if scope else _item_styles(node)
    for child in node.children:
        _visit(child, scope, section, child.style in item_styles, layout)


def _item_styles(node: Node) -> set[tuple[int, str, str]]:
    """The styles of children of which at least half cite a work of their own."""
    balance: dict[tuple[int, str, str], int] = {}
    for child in node.children[:_SAMPLE]:
        if child.rank != Rank.PARAGRAPH and not child.role and not child.is_chapter:
            near = [child, *(part for part in child.children[:8] if not part.is_head)]
            cites = any(part.all_cites for part in near) and not lists_works(child)
            balance[child.style] = balance.get(child.style, 0) + (1 if cites else -1)
    return {style for style, lead in balance.items() if lead >= 0}


def _is_unsourced_item(node: Node, among_items: bool) -> bool:
    """Whether a node without a source is an item: it is numbered as one, or its siblings cite."""
    if node.numbering and node.numbering.style == "word":
        return not CUES.pattern("doubts", "nouns.flags").search(node.numbering.word)
    if node.rank == Rank.ROOT or node.is_chapter or any(node.cites_within()):
        return False
    if not node.is_head:
        return among_items
    if not node.numbering:
        return among_items and names.has_coined_name(title_of(node))
    over_a_series = any(child.is_head and child.numbering for child in node.children)
    return among_items or not (over_a_series or node.is_tagged or names_a_section(node.words))
