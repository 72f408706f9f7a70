"""The sentences that report what a source says."""

import re
from collections.abc import Iterator

from claimflow.briefs import cues, heads, names
from claimflow.briefs.attribution import Attribution
from claimflow.briefs.blocks import Shape
from claimflow.briefs.outline import is_source_line
from claimflow.briefs.roles import Role
from claimflow.briefs.sentences import Sentence
from claimflow.model import Assertion

_FEWEST_WORDS = 5
_OPENING = re.compile(r"(?:[\s'\"\[*-]|[ivx]{1,4}\)\s)*")


def find_statements(sentences: list[Sentence], attribution: Attribution) -> Iterator[Assertion]:
    for sentence in sentences:
        start = _body_start(sentence)
        if not _may_report(sentence) or not _is_prose(sentence, start):
            continue
        refs = attribution.basis(sentence, start).refs
        cites_itself = any(cite.is_paper for cite in sentence.cites)
        if (
            refs
            and refs[0].kind != "name"
            and (cites_itself or (sentence.scope and sentence.section is not Role.DOUBTS))
        ):
            yield Assertion(
                mention=sentence.mention(start, len(sentence.shown)),
                sentence=sentence.shown,
                start=start,
                end=len(sentence.shown),
                context=sentence.context(),
                topic=sentence.scope.title if sentence.scope else "",
                refs=refs,
            )


def _may_report(sentence: Sentence) -> bool:
    node = sentence.node
    if (
        sentence.voice is not Role.REPORT
        or sentence.section is Role.REFERENCES
        or is_source_line(node)
    ):
        return False
    if node.block.shape is Shape.HEADING or (node.is_head and heads.is_title_like(node.block)):
        return False
    header = node.block.column(sentence.column)
    if (
        header
        and cues.pattern("title_labels").fullmatch(header.folded)
        and len(sentence.text.folded) < 300
    ):
        return False
    return not cues.pattern("title_labels").fullmatch(node.label) or len(sentence.text.folded) > 120


def _body_start(sentence: Sentence) -> int:
    """Where the assertion begins, after a label or after a title that opens the entry."""
    start = (
        heads.label(sentence.folded)[1]
        if not sentence.cites
        or (
            sentence.node.label
            and not sentence.start
            and sentence.cites[0].start > len(sentence.node.label) + 20
        )
        else 0
    )
    opening = _OPENING.match(sentence.folded, start)
    return opening.end() if opening else start


def _is_prose(sentence: Sentence, start: int) -> bool:
    folded = sentence.folded
    if folded.endswith((":", "?")) or cues.occurs("own_voice", folded) or folded.startswith("#"):
        return False
    for cite in reversed(sentence.cites):
        first, last = cite.start - sentence.start, cite.end - sentence.start
        if not cite.linked or last - first > 30:
            folded = folded[:first] + " " * (last - first) + folded[last:]
    body = cues.pattern("link_words").sub(" ", folded[start:]) if sentence.cites else folded[start:]
    latin = names.WORD.findall(body)
    chinese = len(re.findall(r"[\u4e00-\u9fff]", body))
    if chinese:
        return chinese >= _FEWEST_WORDS and chinese / 2 + len(latin) >= _FEWEST_WORDS
    # Titles and lists of authors are capitalised.
    lower = [word for word in latin if word.isalpha() and word.islower()]
    return (
        len(latin) >= _FEWEST_WORDS
        and len(lower) >= 2
        and not (names.is_paper_title(body) and not any(len(w) > 4 for w in lower))
    )
