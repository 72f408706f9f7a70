"""Parsing a brief: from its lines to an outline, and from that to claims and doubts."""

import re
from itertools import takewhile
from pathlib import PurePath

from claimflow import names
from claimflow.briefs import limits
from claimflow.briefs.attribution.aliases import Works
from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.attribution.notes import CitedNotes
from claimflow.briefs.blocks import Block, Reading, Shape, visible_lines
from claimflow.briefs.claims import brief_date, inconsistencies
from claimflow.briefs.claims.changes import find_changes
from claimflow.briefs.claims.citations import find_citations
from claimflow.briefs.claims.dated_events import find_events
from claimflow.briefs.claims.figures import find_figures, with_quantities
from claimflow.briefs.claims.flag_records import to_flags
from claimflow.briefs.claims.flags import find_entries
from claimflow.briefs.claims.numbers import find_numbers
from claimflow.briefs.claims.statements import find_prose
from claimflow.briefs.claims.table_changes import find_table_changes
from claimflow.briefs.counts.actual import Tallies
from claimflow.briefs.counts.claims import CountFinder
from claimflow.briefs.cues import CUES
from claimflow.briefs.formats import markdown, webpage
from claimflow.briefs.records import ParsedBrief
from claimflow.briefs.structure.heading_levels import ranked_nodes
from claimflow.briefs.structure.nodes import Node
from claimflow.briefs.structure.outline import build_outline
from claimflow.briefs.structure.references import find_cites, with_citing_headers
from claimflow.briefs.structure.scopes import Layout, lay_out
from claimflow.briefs.structure.sections import mark_sections
from claimflow.briefs.structure.sentences import Sentence, find_sentences
from claimflow.errors import InputError
from claimflow.quantities import Vocabulary
from claimflow.quantities.numerals import FIRST_DIGIT
from claimflow.records import Brief, Citation, Item


def extract(brief: Brief, vocabulary: Vocabulary) -> ParsedBrief:
    """Parse a brief. Raises InputError if it is over the limits on tables or numbers."""
    reading = _read(brief)
    blocks = reading.blocks
    layout = _lay_out(blocks, brief.lines)
    sentences = list(find_sentences(layout))
    citations = find_citations(layout)
    works = Works(layout, citations)
    attribution = Attribution(sentences, works)
    doubts = find_entries(layout)
    found = find_figures(sentences, vocabulary)
    tallies = Tallies(layout, doubts, sentences, found, attribution)
    counts = list(CountFinder(layout, doubts, tallies).find(sentences, vocabulary))
    notes = CitedNotes(sentences)
    numbers = list(find_numbers(found, attribution, notes, counts))
    claimed = {number.mention for number in numbers}
    prose = list(find_prose(sentences, attribution, notes))
    dated = brief_date.own_dates(sentences)
    date = brief_date.brief_date(dated, brief.path)
    return ParsedBrief(
        brief=brief,
        unread=list(dict.fromkeys([*brief.unread, *reading.unread])),
        title=_title(blocks) or PurePath(brief.path).stem,
        date=date,
        author=_author(sentences),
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
        sentences=list(with_quantities(sentences, found, vocabulary)),
        numbers=numbers,
        other_figures=[f for _, f in found if f.quantity.noun and f.mention not in claimed],
        statements=[one for one in prose if one.refs],
        unsourced_prose=[one for one in prose if not one.refs],
        notes=dict(notes.places),
        doubts=list(to_flags(doubts, sentences, found, attribution, brief.lines)),
        titles=list(dict.fromkeys(title for c in citations for title in possible_titles(c))),
        visible=visible_lines(blocks, brief.lines),
        changes=[*find_table_changes(found, vocabulary), *find_changes(found, vocabulary)],
        counts=counts,
        events=[*brief_date.datelines(dated), *find_events(sentences, attribution)],
        inconsistencies=[
            *brief_date.date_inconsistencies(dated, date),
            *inconsistencies.drifting_file_names(sentences),
            *inconsistencies.differing_votes(sentences, attribution),
            *inconsistencies.misnamed_items(sentences, counts, attribution, works),
        ],
    )


def possible_titles(citation: Citation) -> list[str]:
    """The titles to look up for a citation without a usable id, the likeliest first."""
    if citation.ref.kind == "title":
        return [citation.ref.key]
    found = []
    for name in citation.names if citation.ref.kind == "placeholder" else ():
        lead = names.lead(name)
        found += [name] if names.is_paper_title(name) else []
        found += [lead] if lead.isascii() and not lead.islower() and len(lead) > 2 else []
        found += filter(None, [names.own_name(name)])
    return list(dict.fromkeys(found))[:4]


def read_nodes(brief: Brief) -> list[Node]:
    """The blocks in order, each with its rank, for showing the brief as a document."""
    blocks = _read(brief).blocks
    return ranked_nodes(blocks, find_cites(blocks, brief.lines)[0])


def _read(brief: Brief) -> Reading:
    reader = webpage if webpage.is_webpage(brief.path, brief.lines) else markdown
    try:
        reading: Reading = reader.read(brief.lines)
        if sum(len(FIRST_DIGIT.findall(b.folded)) for b in reading.blocks) > limits.NUMBERS:
            raise InputError(f"over {limits.NUMBERS:,} numbers, the limit for a brief")
    except InputError as error:
        raise InputError(f"{brief.path}: {error}") from None
    return reading


def _lay_out(blocks: list[Block], lines: list[str]) -> Layout:
    blocks = list(with_citing_headers(blocks, lines))
    cites, notes = find_cites(blocks, lines)
    root = build_outline(blocks, cites)
    mark_sections(root, notes)
    return lay_out(root, lines)


def _title(blocks: list[Block]) -> str:
    named = (b for b in blocks if b.marker == "title" or b.shape is not Shape.FIELD)
    return next((block.texts[0].shown.split("\n")[0][:200] for block in named), "")


def _author(sentences: list[Sentence]) -> str | None:
    """The name in a line such as `Author: …` above the first item. Later authors are a paper's."""
    byline = re.compile(rf"{CUES.source('bylines')} ?: ?([^·|;,(]{{1,60}})", re.IGNORECASE)
    opening = takewhile(
        lambda sentence: not sentence.scope, sentences[: brief_date.OPENING_SENTENCES]
    )
    found = ((sentence, byline.search(sentence.folded)) for sentence in opening)
    return next((s.shown[slice(*m.span(1))].strip() for s, m in found if m), None)
