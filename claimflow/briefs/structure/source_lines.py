"""Which sources a node declares for itself and for all that stands under it."""

from collections.abc import Iterable
from itertools import takewhile
from typing import get_args

from claimflow import names
from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.nodes import Node, Rank, Role
from claimflow.briefs.structure.references import Cite, cited_papers, is_side_link
from claimflow.briefs.structure.roles import label_role
from claimflow.briefs.structure.titles import cited_by_title, is_about_a_work, title_of
from claimflow.records import Ref

_MOST_REFS = 8
_OPENING = 100
_KINDS = get_args(Ref.model_fields["kind"].annotation)


def declared_refs(node: Node, outer: list[Ref] | None, section: Role | None) -> list[Ref]:
    """The sources that a node declares. `outer` holds those of the item it stands in, if any."""
    if node.is_source_line and outer is not None:
        return []
    if outer and not node.is_head and not _opens_with_a_work(node):
        return []
    declared = [*node.all_cites, *node.source_cites()]
    has_id = any(cite.ref.kind in ("arxiv", "placeholder") for cite in declared)
    if not (has_id and node.rank > 1) and _gathers_works(node, declared):
        return []
    if outer or section:
        return _ordered(declared)
    if not has_id and node.rank <= Rank.LISTED:
        declared += _cited_in_passing(node, has_page=bool(declared))
    return _ordered(declared) or cited_by_title(node)


def paper_of_note(root: Node) -> list[Ref]:
    """The sources of a brief that is all about one paper. Empty if other papers head items.

    The paper is cited at the top, is the only work and heads the first section, or is named in the
    brief's title.
    """
    nodes = list(root.walk())
    opening = list(takewhile(lambda node: not _opens_a_section(node), nodes))
    if len(opening) == len(nodes):
        return []
    cites = [
        cite
        for node in opening
        if node.is_source_line or node.is_head or node.block.shape is Shape.FIELD or _is_short(node)
        for cite in (*node.all_cites, *(node.source_cites() if node.is_head else ()))
    ]
    if not cited_papers(cites):
        cites = _only_work(nodes[len(opening)], root) or _named_in_title(opening, nodes)
    papers = cited_papers(cites)
    # Under a field such as `Paper:`, a numbered list of other papers is related work.
    is_titled = any(CUES.pattern("title_labels").fullmatch(node.label) for node in opening)
    heads_of_others = [
        node
        for node in nodes
        if node.rank <= (Rank.TITLE if is_titled else Rank.LISTED)
        if not any(above.role for above in node.ancestors())
        if cited_papers((*node.all_cites, *node.source_cites())) - papers
    ]
    is_note = len(papers) == 1 and len(heads_of_others) < 2
    return _ordered(cite for cite in cites if cite.ref.kind != "title") if is_note else []


def _only_work(first: Node, root: Node) -> list[Cite]:
    """What the first section cites, if a paper's title heads it and the rest only discusses it."""
    others = [
        node for node in (first.parent or root).children if node.is_head and node is not first
    ]
    if first.numbering or not names.is_paper_title(first.words):
        return []
    has_more = any(
        names.is_paper_title(node.words) or node.source_cites() or cited_papers(node.cites_within())
        for node in others
    )
    return [] if has_more else first.source_cites()


def _named_in_title(opening: list[Node], nodes: list[Node]) -> list[Cite]:
    """The citations of the first line to cite a paper, if the brief's title names that paper."""
    title = " ".join(node.block.folded for node in opening if node.rank == 1)
    for node in (node for node in nodes if not node.is_head and cited_papers(node.all_cites)):
        linked = node.block.texts[0].folded[node.all_cites[0].start : node.all_cites[0].end]
        name = (
            names.lead(linked)
            if names.is_paper_title(linked)
            else node.words.split(" ")[0].rstrip(":")
        )
        is_name = " " in name or names.is_coined(name)
        return node.all_cites if is_name and name in title else []
    return []


def _opens_a_section(node: Node) -> bool:
    return 1 < node.rank <= Rank.NUMBERED or (node.rank == Rank.LISTED and bool(node.all_cites))


def _is_short(node: Node) -> bool:
    return node.rank != Rank.BULLET and len(node.block.folded) < _OPENING and bool(node.label)


def lists_works(node: Node) -> bool:
    entries = (child for child in node.children if child.rank != Rank.PARAGRAPH)
    return sum(bool(entry.all_cites or entry.source_cites()) for entry in entries) > 1


def _ordered(cites: Iterable[Cite]) -> list[Ref]:
    """The sources cited: papers, then pages, and code last. The first version cited stands."""
    best: dict[str, Ref] = {}
    for cite in cites:
        known = best.setdefault(cite.ref.work, cite.ref)
        if known.key == known.work != cite.ref.key:
            best[known.work] = cite.ref
    ranked = sorted(best.values(), key=lambda ref: (_KINDS.index(ref.kind), is_side_link(ref)))
    return ranked[:_MOST_REFS]


def _opens_with_a_work(node: Node) -> bool:
    """Whether a block under one source turns to another, rather than comparing with it."""
    cite = next((c for c in node.all_cites if c.is_arxiv and c.mention), None)
    if not cite or cite.start >= _OPENING or label_role(node.label):
        return False
    before = node.block.texts[0].folded[: cite.start]
    if node.block.shape is Shape.ROW:
        return True
    if node.block.shape is Shape.ENTRY:
        return not CUES.says("baselines", before) or bool(names.own_name(node.words))
    return (cite.linked and len(before) < 8) or names.has_coined_name(node.words)


def _gathers_works(node: Node, declared: list[Cite]) -> bool:
    """Whether a node is a section or a whole digest, whatever link stands at its top."""
    if not node.is_head or node.is_tagged:
        return False
    if node.rank > 1 and is_about_a_work(node) and names.has_coined_name(title_of(node)):
        return False
    if node.numbering and not node.is_chapter and (declared or not lists_works(node)):
        return False
    has_paper = any(cite.is_arxiv for cite in declared)
    others = _works_within(node, has_paper) - {cite.ref.work for cite in declared}
    # A paper's summary may list a few of its neighbours.
    return len(others) > (3 if has_paper else 1)


def _works_within(node: Node, has_paper: bool) -> set[str]:
    """The first work of each block. Under a paper, pages and remarks in passing do not count."""
    found = set()
    for part in node.walk():
        in_passing = part.rank == Rank.PARAGRAPH and not part.is_source_line
        cites = [cite for cite in part.all_cites if not is_side_link(cite.ref)]
        if has_paper:
            cites = [cite for cite in cites if cite.is_arxiv and not in_passing]
        found |= {cite.ref.work for cite in cites[:1]}
    return found


def _cited_in_passing(node: Node, has_page: bool) -> list[Cite]:
    """The source that a head's text cites, as in `We read X (arXiv …)`."""
    texts = (child for child in node.children if not child.is_head or child.role is Role.REFERENCES)
    citing = next((t for t in texts if not t.is_source_line and any(t.cites_within())), None)
    if not citing:
        return []
    name = names.own_name(title_of(node))
    if has_page:
        fits = bool(name) and name in citing.block.folded[:_OPENING]
    elif citing.role is not Role.REFERENCES and _has_another_name(citing, name):
        fits = False
    elif is_about_a_work(node) and not label_role(citing.label):
        fits = True
    else:
        fits = (
            citing.block.shape is not Shape.ENTRY
            and citing.rank != Rank.ROW
            and _is_about_one_paper(node)
        )
    return list(citing.cites_within()) if fits else []


def _has_another_name(child: Node, name: str) -> bool:
    title = title_of(child)
    titled = names.is_paper_title(title) or names.has_coined_name(title)
    return child.rank != Rank.PARAGRAPH and titled and not (name and name in title)


def _is_about_one_paper(node: Node) -> bool:
    if any(child.is_head and child.numbering for child in node.children):
        return False
    cited = {cite.ref.work: cite for cite in node.cites_within() if not is_side_link(cite.ref)}
    return len(cited) == 1 and all(cite.is_arxiv for cite in cited.values())
