"""The sentences that report what a source says."""

import re
from collections.abc import Iterator

from claimflow import names
from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.attribution.notes import CitedNotes
from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.nodes import Role
from claimflow.briefs.structure.references import is_side_link
from claimflow.briefs.structure.sentences import Sentence
from claimflow.records import Assertion
from claimflow.text.spans import blanked

_FEWEST_WORDS = 5
_FEWEST_CHARACTERS = 4
_LONGEST_TITLE = 240
_OPENING = re.compile(r"(?:[\s'\"\[*-]|[ivx]{1,4}\)\s)*")


def find_prose(
    sentences: list[Sentence], attribution: Attribution, notes: CitedNotes
) -> Iterator[Assertion]:
    """The sentences that may assert something. Those with `refs` are the brief's statements."""
    for sentence in sentences:
        start = _body_start(sentence)
        refs, cited_notes = [], []
        cites = any(cite.is_arxiv or not is_side_link(cite.ref) for cite in sentence.cites)
        if _may_report(sentence, cites) and _is_prose(sentence, start):
            in_item = sentence.scope and sentence.section is not Role.DOUBTS
            if in_item or cites:
                refs = attribution.basis(sentence, start).refs
            refs, cited_notes = refs if refs and refs[0].kind != "name" else [], notes.of(sentence)
        if refs or _may_assert(sentence, start):
            yield sentence.assertion(start, len(sentence.shown), refs, cited_notes)


def _may_assert(sentence: Sentence, start: int) -> bool:
    is_wordy = (
        len(sentence.folded[start:].encode()) > _FEWEST_CHARACTERS
        and sentence.folded[-1] not in ":?"
    )
    is_aside = sentence.section is Role.REFERENCES or sentence.node.is_source_line
    return is_wordy and not is_aside


def _may_report(sentence: Sentence, cites: bool) -> bool:
    """Whether a sentence may report a source. An opinion or a plan may only if it cites one."""
    node, block = sentence.node, sentence.node.block
    is_report = sentence.role is Role.REPORT or (cites and sentence.role is not Role.METADATA)
    if not is_report or node.is_source_line:
        return False
    if sentence.section is Role.REFERENCES or (sentence.section and block.shape is Shape.ROW):
        return False
    if block.shape is Shape.HEADING or (node.is_head and headings.is_title_like(block)):
        return False
    header = sentence.header
    is_title = CUES.pattern("title_labels").fullmatch(header.folded if header else node.label)
    return not is_title or len(sentence.text.folded) > _LONGEST_TITLE


def _body_start(sentence: Sentence) -> int:
    """Where the assertion begins, after a label or after a title that opens the entry."""
    start = headings.label(sentence.folded)[1]
    if any(cite.start - sentence.start < start for cite in sentence.cites[:1]):
        start = 0
    opening = _OPENING.match(sentence.folded, start)
    return opening.end() if opening else start


def _is_prose(sentence: Sentence, start: int) -> bool:
    folded = sentence.folded
    if folded.endswith((":", "?")) or CUES.says("own_voice", folded) or folded.startswith("#"):
        return False
    if re.match(r"vs\b", folded) or "→" in folded[:30]:
        return False
    cited = (cite for cite in sentence.cites if not cite.linked or cite.end - cite.start > 30)
    folded = blanked(folded, ((c.start - sentence.start, c.end - sentence.start) for c in cited))
    body = CUES.pattern("link_words").sub(" ", folded[start:]) if sentence.cites else folded[start:]
    latin = names.WORD.findall(body)
    chinese = len(re.findall(r"[\u4e00-\u9fff]", body))
    if chinese:
        return chinese >= _FEWEST_CHARACTERS and chinese / 2 + len(latin) > _FEWEST_CHARACTERS - 1
    # Titles and lists of authors are capitalised.
    lower = [word for word in latin if word.isalpha() and word.islower()]
    return (
        len(latin) >= _FEWEST_WORDS
        and len(lower) >= 2
        and not (names.is_paper_title(body) and not any(len(w) > 4 for w in lower))
    )
