"""Which parts of the outline rest on which sources, and which of those are the brief's items."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from claimflow.briefs import cues, heads, names
from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.outline import Node, Rank, is_source_line, names_a_section
from claimflow.briefs.references import Cite
from claimflow.briefs.roles import Role, label_role, section_role
from claimflow.identifiers import split_version
from claimflow.model import Ref

_MOST_REFS = 8
_OPENING = 100


@dataclass(slots=True, eq=False)
class Scope:
    """A node, with all under it, that is about one work. `section` is the role of its section."""

    node: Node
    title: str
    refs: list[Ref]
    section: Role | None
    outer: "Scope | None" = None


@dataclass(slots=True)
class Layout:
    root: Node
    lines: list[str]
    scopes: list[Scope] = field(default_factory=list)
    scope_of: dict[Node, Scope | None] = field(default_factory=dict)
    section_of: dict[Node, Role | None] = field(default_factory=dict)
    items: list[Scope] = field(default_factory=list)


def lay_out(root: Node, notes: set[Block], lines: list[str]) -> Layout:
    for node in list(root.walk()):
        _regroup(node)
    layout = Layout(root, lines)
    _visit(root, None, None, layout, notes)
    outermost = [scope for scope in layout.scopes if not scope.outer]
    layout.items = [scope for scope in outermost if not scope.section] or [
        scope for scope in outermost if scope.section is not Role.DOUBTS
    ]
    return layout


def work(ref: Ref) -> str:
    """What all versions of a source have in common."""
    return split_version(ref.key)[0] if ref.kind == "arxiv" else ref.key


def ordered_refs(cites: Iterable[Cite]) -> list[Ref]:
    """Papers before pages. Of one paper, only the first spelling that names a version."""
    best: dict[str, Cite] = {}
    for cite in cites:
        known = best.setdefault(work(cite.ref), cite)
        if known.ref.key == work(known.ref) != cite.ref.key:
            best[work(cite.ref)] = cite
    order = ("arxiv", "placeholder", "url", "title")
    return sorted((cite.ref for cite in best.values()), key=lambda r: order.index(r.kind))[
        :_MOST_REFS
    ]


def title_of(node: Node) -> str:
    """The words that head an entry."""
    for child in node.children[:12] if node.rank == Rank.ROOT else ():
        if child.is_head or child.label == "title":
            return title_of(child)
    text = next((t for t in node.block.texts if any(c.isalpha() for c in t.folded)), None)
    if not text:
        return ""
    start = node.numbering.end if node.numbering and text is node.block.texts[0] else 0
    label, after_label = heads.label(text.folded)
    if cues.pattern("title_labels").fullmatch(label):
        start = after_label
    end = len(text.shown) if node.is_head else start + 160
    marked = [*text.strong[:1], *((link.start, link.end) for link in text.links[:1])]
    for first, last in [] if node.is_head else marked:
        if first <= start + 2 < last - 2:
            end = last
    return text.shown[start:end][:300].split("\n")[0].strip(" :：*")


def _regroup(node: Node) -> None:
    """Where texts and source lines alternate with no heads between, pair them up."""
    sourced = [is_source_line(child) and bool(child.all_cites) for child in node.children]
    runs = sum(now and not before for before, now in pairwise([False, *sourced]))
    lines = [child for child, is_one in zip(node.children, sourced, strict=True) if is_one]
    cited = {work(cite.ref) for line in lines for cite in line.all_cites if cite.is_paper}
    if runs < 2 or len(cited) < 2 or node.style[1].startswith("word"):
        return
    children, node.children = node.children, []
    for child, is_one in zip(children, sourced, strict=True):
        last = node.children[-1] if node.children else None
        if is_one and sourced[0]:
            child.rank = Rank.TITLE
        joins = last and not child.is_head and (last.rank == Rank.TITLE if sourced[0] else is_one)
        (last if last and joins else node).adopt(child)


def _visit(
    node: Node, outer: Scope | None, section: Role | None, layout: Layout, notes: set[Block]
) -> None:
    role = Role.REFERENCES if node.block in notes else section_role(node)
    if role is Role.DOUBTS or (role and not outer and section is not Role.DOUBTS):
        section = role
    refs = [] if role is Role.DOUBTS else _refs(node, outer, section)
    scope = outer
    if refs and not (outer and outer.refs and work(refs[0]) == work(outer.refs[0])):
        scope = Scope(node, title_of(node), refs, section, outer)
    elif not outer and not section and _is_unsourced_item(node, layout):
        scope = Scope(node, title_of(node), [], section)
    if scope and scope is not outer:
        layout.scopes.append(scope)
    layout.scope_of[node], layout.section_of[node] = scope, section
    for child in node.children:
        _visit(child, scope, section, layout, notes)


def _refs(node: Node, outer: Scope | None, section: Role | None) -> list[Ref]:
    if is_source_line(node) and (outer or not node.all_cites):
        return []
    if outer and outer.refs and not node.is_head and not _opens_with_a_work(node):
        return []
    declared = [*node.all_cites, *_in_source_lines(node)]
    if _gathers_works(node) and not (node.parent and any(c.ref.kind == "arxiv" for c in declared)):
        return []
    if outer and outer.refs:
        return ordered_refs(declared)
    if not any(cite.ref.kind in ("arxiv", "placeholder") for cite in declared) and not section:
        declared += _cited_below(node, has_page=bool(declared))
    return ordered_refs(declared) or ([] if section else _by_title(node))


def _in_source_lines(node: Node) -> Iterator[Cite]:
    lines = [child for child in node.children if is_source_line(child)]
    # A heading over nothing but addresses is a reading list.
    if len(lines) < len(node.children) or len(lines) < 3 or node.all_cites:
        for line in lines:
            yield from (cite for part in line.walk() for cite in part.all_cites)


def _opens_with_a_work(node: Node) -> bool:
    if node.block.shape is Shape.PARAGRAPH or label_role(node.label):
        return False
    return any(c.is_paper and c.mention and c.start < _OPENING for c in node.all_cites)


def _gathers_works(node: Node) -> bool:
    """Whether a node is a section or a whole digest, whatever link stands at its top."""
    if not node.is_head or node.style[1].startswith(("word", "code", "nth")):
        return False
    own = {work(cite.ref) for cite in (*node.all_cites, *_in_source_lines(node))}
    citing = 0
    for part in node.walk():
        lines = [part, *(child for child in part.children if is_source_line(child))]
        entry = (
            part is not node
            and (part.rank != Rank.PARAGRAPH or not own)
            and not is_source_line(part)
        )
        citing += entry and any(
            c.is_paper and work(c.ref) not in own for n in lines for c in n.all_cites
        )
        if citing > (3 if own and any(c.is_paper for c in _in_source_lines(node)) else 1):
            return not (_is_about_a_work(node) and names.own_name(title_of(node)))
    return False


def _is_about_a_work(node: Node) -> bool:
    title = title_of(node)
    if node.rank == Rank.ROOT or names_a_section(node.words):
        return False
    numbered = node.numbering and not node.style[1].startswith("chapter")
    return bool(numbered or names.own_name(title) or names.is_paper_title(title))


def _cited_below(node: Node, has_page: bool) -> list[Cite]:
    """The source that a head's text cites in passing, as in `We read X (arXiv …)`."""
    if not (node.is_head or node.rank == Rank.LISTED):
        return []
    about_a_work = _is_about_a_work(node)
    for child in node.children:
        if child.is_head and section_role(child) is Role.REFERENCES and _cites_one_work(node):
            return [cite for part in child.walk() for cite in part.all_cites]
        found = [] if child.is_head else [c for part in child.walk() for c in part.all_cites]
        own_name = names.own_name(title_of(node))
        if found and has_page:
            return found if own_name and own_name in child.block.folded[:_OPENING] else []
        if found and about_a_work and not label_role(child.label):
            return found
        if found and child.rank == Rank.PARAGRAPH and _cites_one_work(node):
            return [] if any(part.numbering for part in node.children if part.is_head) else found
    return []


def _cites_one_work(node: Node) -> bool:
    cited = set()
    for part in node.walk():
        cited |= {work(cite.ref) for cite in part.all_cites if "github.com" not in cite.ref.key}
        if len(cited) > 1:
            return False
    return any(cite.is_paper for part in node.walk() for cite in part.all_cites)


def _by_title(node: Node) -> list[Ref]:
    """A head that is a paper's title cites that paper, where nothing under it cites anything."""
    title = title_of(node)
    bold = heads.strong_opening(node.block.texts[0])
    stands_out = (
        node.is_head
        or bold
        or (node.rank in (Rank.LISTED, Rank.ROW) and heads.is_title_like(node.block))
    )
    if (
        not stands_out
        or not node.parent
        or not names.is_paper_title(title)
        or names_a_section(title)
    ):
        return []
    if any(part.all_cites for part in node.walk()):
        return []
    is_section = any(names.is_paper_title(title_of(n)) for n in node.children if n.is_head)
    if is_section or (node.rank == 1 and not names.own_name(title)):
        return []
    return [Ref(kind="title", key=title)]


def _is_unsourced_item(node: Node, layout: Layout) -> bool:
    """An entry that cites nothing is an item if it is numbered as one, or its siblings cite."""
    if not node.parent or names_a_section(node.words) or any(n.all_cites for n in node.walk()):
        return False
    if node.style[1].startswith(("word", "nth")):
        return not cues.occurs("doubts", node.style[1]) and not cues.occurs(
            "nouns.flags", node.style[1]
        )
    if node.rank == Rank.PARAGRAPH or node.style[1].startswith(("chapter", "code")):
        return False
    nearby = [n for n in node.parent.children[:30] if n.style == node.style and not section_role(n)]
    cites = Counter(_cites_one_item(n) for n in nearby)
    return cites[True] >= cites[False] or (
        bool(node.numbering)
        and node.is_head
        and not any(c.is_head and c.numbering for c in node.children)
    )


def _cites_one_item(node: Node) -> bool:
    return any(
        n.all_cites for n in (node, *node.children[:8]) if n is node or not n.is_head
    ) and not _gathers_works(node)
