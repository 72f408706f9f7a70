"""A brief to its outline, and the outline to claims and doubts."""

from collections import defaultdict
from pathlib import PurePath

from claimflow.briefs import dating, names, slips
from claimflow.briefs.attribution import Attribution
from claimflow.briefs.blocks import Block, Shape, visible_lines
from claimflow.briefs.changes import find_changes
from claimflow.briefs.citations import find_citations
from claimflow.briefs.counts import Counting
from claimflow.briefs.doubts import Entry, find_entries, to_doubt
from claimflow.briefs.events import find_events
from claimflow.briefs.figures import find_figures, with_quantities
from claimflow.briefs.formats import markdown, webpage
from claimflow.briefs.grids import find_table_changes
from claimflow.briefs.nodes import Node
from claimflow.briefs.numbers import find_numbers
from claimflow.briefs.outline import build_outline
from claimflow.briefs.records import ParsedBrief
from claimflow.briefs.references import find_cites
from claimflow.briefs.scopes import Layout, lay_out
from claimflow.briefs.sections import mark_sections
from claimflow.briefs.sentences import Sentence, find_sentences
from claimflow.briefs.statements import find_statements
from claimflow.briefs.tallies import Tallies
from claimflow.briefs.works import Works
from claimflow.errors import InputError
from claimflow.model import Brief, Citation, Doubt, Item, Ref
from claimflow.quantities import Vocabulary


def extract(brief: Brief, vocabulary: Vocabulary) -> ParsedBrief:
    """Raises InputError for a table over the limits."""
    blocks = _read_blocks(brief)
    layout = _lay_out(blocks, brief.lines)
    sentences = list(find_sentences(layout))
    citations = find_citations(layout)
    works = Works(layout, citations)
    attribution = Attribution(sentences, works)
    entries = find_entries(layout)
    found = find_figures(sentences, vocabulary)
    tallies = Tallies(layout, entries, sentences, found, attribution)
    counts = list(Counting(layout, entries, tallies).find(sentences))
    numbers = list(find_numbers(found, attribution, counts))
    dated = dating.own_dates(sentences)
    date = dating.brief_date(dated, brief.path)
    return ParsedBrief(
        brief=brief,
        title=_title(blocks) or PurePath(brief.path).stem,
        date=date,
        items=[
            Item(
                title=i.title,
                line=max(i.node.block.line, 1),
                last_line=i.node.last_line,
                refs=i.refs,
            )
            for i in layout.items
        ],
        citations=citations,
        sentences=with_quantities(sentences, found),
        numbers=numbers,
        statements=list(find_statements(sentences, attribution)),
        doubts=_doubts(entries, sentences, attribution, brief.lines),
        titles=list(dict.fromkeys(title for c in citations for title in possible_titles(c))),
        visible=visible_lines(blocks, brief.lines),
        changes=[*find_table_changes(found, vocabulary), *find_changes(found, vocabulary)],
        counts=counts,
        events=[*dating.datelines(dated), *find_events(sentences, attribution)],
        slips=[
            *dating.date_slips(dated, date),
            *slips.drifting_file_names(sentences),
            *slips.straying_votes(sentences, attribution),
            *slips.wrong_roll_call(sentences, counts, attribution, works),
        ],
    )


def possible_titles(citation: Citation) -> list[str]:
    """What to look up for a citation without a usable id, the likeliest first."""
    if citation.ref.kind == "title":
        return [citation.ref.key]
    found = []
    for name in citation.names if citation.ref.kind == "placeholder" else ():
        lead = names.lead(name)
        found += [name] * names.is_paper_title(name)
        found += [lead] if lead.isascii() and not lead.islower() and len(lead) > 2 else []
        found += filter(None, [names.own_name(name)])
    return list(dict.fromkeys(found))[:4]


def _read_blocks(brief: Brief) -> list[Block]:
    reader = webpage if webpage.is_webpage(brief.path, brief.lines) else markdown
    try:
        blocks: list[Block] = reader.read_blocks(brief.lines)
    except InputError as error:
        raise InputError(f"{brief.path}: {error}") from None
    return blocks


def _lay_out(blocks: list[Block], lines: list[str]) -> Layout:
    cites, notes = find_cites(blocks, lines)
    root = build_outline(blocks, cites)
    mark_sections(root, notes)
    return lay_out(root, lines)


def _title(blocks: list[Block]) -> str:
    named = (b for b in blocks if b.marker == "title" or b.shape is not Shape.FIELD)
    return next((block.texts[0].shown.split("\n")[0][:200] for block in named), "")


def _doubts(
    entries: list[Entry], sentences: list[Sentence], attribution: Attribution, lines: list[str]
) -> list[Doubt]:
    refs: defaultdict[Node, list[Ref]] = defaultdict(list)
    for sentence in sentences:
        refs[sentence.node] += [r for m in attribution.markers[sentence] for r in m.basis.refs[:1]]
    scope_of = {sentence.node: sentence.scope for sentence in sentences}
    doubts = []
    for position, entry in enumerate(entries, 1):
        own = [ref for node in entry for part in node.walk() for ref in refs[part]]
        scope = scope_of.get(entry[0])
        doubts.append(
            to_doubt(
                entry, position, list(dict.fromkeys(own + (scope.refs if scope else []))), lines
            )
        )
    return doubts
