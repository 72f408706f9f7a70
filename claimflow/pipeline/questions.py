"""Open claims as questions for any model, and its answers. Nothing is fetched for them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from claimflow.briefs import extract
from claimflow.decoding import LINE_END, json_values
from claimflow.errors import InputError, validating
from claimflow.matching.passages import sentence_index
from claimflow.memory.notes import Note
from claimflow.model import BriefResult, Claim, ClaimKind, Status, Verdict
from claimflow.pipeline.context import RunContext
from claimflow.readers.interface import allowing_for_other_works
from claimflow.readers.llm import prompt
from claimflow.readers.llm.question import Question
from claimflow.records import Assertion, Document, SourceContent
from claimflow.rules import Rule
from claimflow.warehouse import briefs, papers, results, verdicts
from claimflow.warehouse.database import Connection

INSTRUCTIONS = f"""{prompt.INSTRUCTIONS}
"id": the question's id, unchanged.
Write each reply on one line."""


class GivenAnswer(prompt.Answer):
    id: str


@dataclass(frozen=True)
class OpenClaim:
    brief: str
    claim: Claim
    question: Question

    def __str__(self) -> str:
        place = {"id": self.claim.id, "brief": self.brief, "line": self.claim.mentions[0].line}
        about = {"kind": self.claim.kind, "source": self.claim.source}
        return prompt.message(place | about | self.question.fields | {"instructions": INSTRUCTIONS})


def open_claims(
    con: Connection, brief_ids: Sequence[str], context: RunContext
) -> Iterator[OpenClaim]:
    for brief_id, brief in zip(brief_ids, results.of_briefs(con, brief_ids), strict=True):
        if not (claims := list(filter(_is_open, brief.claims))):
            continue
        parsed = extract(briefs.texts(con, [brief_id])[brief_id], context.vocabulary)
        prose = {one.mention: one for one in (*parsed.statements, *parsed.unsourced_prose)}
        numbers = {number.mention: number.assertion for number in parsed.numbers}
        read = cache(partial(_content, con, context))
        for claim in claims:
            is_number = claim.kind is ClaimKind.NUMBER
            if assertion := (numbers if is_number else prose).get(claim.mentions[0]):
                content = read(claim.source or "", *_as_cited(claim, assertion, brief))
                index = sentence_index(content, context.vocabulary)
                question = Question(assertion, content, index, Verdict.of(claim), is_number)
                yield OpenClaim(brief.path, claim, question)


def _is_open(claim: Claim) -> bool:
    is_readable = claim.source and claim.kind in (ClaimKind.NUMBER, ClaimKind.STATEMENT)
    is_for_a_person = claim.finding or claim.rule in (
        Rule.RULING_MAY_APPLY,
        Rule.MEASUREMENT_OUTDATED,
    )
    return bool(is_readable and not is_for_a_person and claim.status is Status.NEEDS_REVIEW)


def _as_cited(claim: Claim, assertion: Assertion, brief: BriefResult) -> tuple[str, str | None]:
    """A paper's id with the version that the brief cites, and the digest of the text it quotes."""
    keys = (ref.key for ref in assertion.refs if f"arxiv:{ref.work}" == claim.source)
    evidence = (one for each in (claim, *brief.claims) for one in each.evidence)
    quoted = (one.digest for one in evidence if one.source == claim.source)
    return next(keys, ""), next(filter(None, quoted), None)


def _content(
    con: Connection, context: RunContext, source: str, key: str, digest: str | None
) -> SourceContent:
    """The document with this digest, or else one that a library or the cache has."""
    scheme, _, name = source.partition(":")
    if scheme == "note":
        note = context.read_note(name)
        return note.content if isinstance(note, Note) else SourceContent(source=source)
    paper = papers.find(con, key or name) if scheme == "arxiv" else None
    sources = context.sources
    kept = sources.kept(source, digest) if digest else None
    document = kept or (sources.full_text(paper) if paper else sources.page(source))
    return SourceContent(
        source=source, paper=paper, document=document if isinstance(document, Document) else None
    )


def read_replies(text: str, name: str) -> list[GivenAnswer]:
    """Parse a model's answers from JSON objects or lists of them, with or without a code fence."""
    lines = ["" if line.startswith("```") else line for line in re.split(LINE_END, text)]
    try:
        values = list(json_values("\n".join(lines), json.JSONDecoder(strict=False)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}:{getattr(error, 'lineno', 1)}: not JSON: {error}") from None
    replies: list[GivenAnswer] = []
    for line, found in values:
        with validating(f"{name}:{line}: not an answer: "):
            replies += map(
                GivenAnswer.model_validate, found if isinstance(found, list) else [found]
            )
    return replies


def take_replies(
    con: Connection, replies: Sequence[GivenAnswer], model: str, context: RunContext
) -> dict[str, Verdict | None]:
    """Store the verdict that each reply earns, and return the verdicts by claim id.

    An id that is no open claim's gets None. Of two replies with one id, the last counts.
    """
    by_id = {reply.id: reply for reply in replies}
    earned: dict[str, Verdict | None] = dict.fromkeys(by_id)
    for one in list(open_claims(con, results.briefs_of(con, list(by_id)), context)):
        if reply := by_id.get(one.claim.id):
            verdict = one.question.verdict(reply, model, context.vocabulary)
            verdict = earned[reply.id] = allowing_for_other_works(one.question.assertion, verdict)
            if verdict != one.question.before:
                verdicts.append(con, reply.id, verdict)
    return earned
