"""The nodes that read sources."""

from collections.abc import Iterable
from dataclasses import dataclass

from claimflow import flags
from claimflow.briefs import Extraction
from claimflow.identifiers import find_ids, split_version
from claimflow.model import (
    Document,
    Judged,
    Lookup,
    Paper,
    Reading,
    Ref,
    Status,
    Unavailable,
)
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline.context import RunContext
from claimflow.tasks.batch import Batch
from claimflow.tasks.intake import BriefQueue

Readings = dict[Ref, Reading]


@dataclass(frozen=True)
class Records:
    """What arXiv and the libraries hold for one brief."""

    by_id: dict[str, Lookup]
    by_title: dict[str, Lookup]
    latest: dict[str, Paper]

    @property
    def papers(self) -> list[Paper]:
        found = (*self.by_id.values(), *self.by_title.values(), *self.latest.values())
        return [paper for paper in found if isinstance(paper, Paper)]


@dataclass(frozen=True)
class Judgement:
    """Verdicts, and the sources as far as they have been read."""

    judged: list[Judged]
    readings: Readings


@node("prefetch arXiv metadata")
def prefetch_metadata(intake: BriefQueue, context: RunContext) -> None:
    """Fill every request with 100 ids, however the briefs fall into batches."""
    if not context.settings.offline:
        lines = (line for arrival in intake.arrivals for line in arrival.brief.lines)
        context.sources.papers(
            sorted({id.key for line in lines for id in find_ids(line) if id.valid})
        )


@node("fetch arXiv metadata")
def fetch_metadata(extractions: Batch[Extraction], context: RunContext) -> Batch[Records]:
    by_id = context.sources.papers(sorted({key for e in extractions for key in e.arxiv_ids}))
    by_title = context.sources.find_titles(sorted({text for e in extractions for text in e.titles}))
    papers = [paper for paper in by_id.values() if isinstance(paper, Paper)]
    latest = context.sources.latest(papers)
    log_step("Found %d of %d arXiv ids", len(papers), len(by_id))

    def select(_: int, extraction: Extraction) -> Records:
        own = {key: by_id[key] for key in extraction.arxiv_ids}
        ids = {paper.id for paper in own.values() if isinstance(paper, Paper)}
        titles = {text: by_title[text] for text in extraction.titles}
        return Records(own, titles, {id: latest[id] for id in sorted(ids) if id in latest})

    return extractions.map(select)


@node("fetch earlier versions")
def fetch_earlier_versions(numbers: Batch[Judgement], context: RunContext) -> Batch[Readings]:
    """Of papers that are cited without a version, and do not bear a number out today."""

    def wanted(so_far: Judgement) -> dict[Ref, list[str]]:
        doubted = {
            one.source for one in so_far.judged if one.verdict.status is not Status.SUPPORTED
        }
        return {
            ref: [f"{paper.id}v{version}" for version in range(paper.version - 1, 0, -1)]
            for ref, reading in so_far.readings.items()
            if (paper := reading.paper) and paper.version and paper.version > 1
            if reading.source in doubted and split_version(ref.key)[1] is None
        }

    found = context.sources.papers(
        key for one in numbers for keys in wanted(one).values() for key in keys
    )

    def attach(_: int, so_far: Judgement) -> Readings:
        readings = dict(so_far.readings)
        for ref, keys in wanted(so_far).items():
            earlier = [paper for key in keys if isinstance(paper := found[key], Paper)]
            readings[ref] = readings[ref].model_copy(update={"earlier": earlier})
        return readings

    return numbers.map(attach)


@node("fetch full text and pages")
def fetch_documents(
    extractions: Batch[Extraction], on_abstracts: Batch[Judgement], context: RunContext
) -> Batch[Readings]:
    """Only what is needed: a paper whose abstract has decided everything is not downloaded."""

    def fetch(at: int, extraction: Extraction) -> Readings:
        readings = dict(on_abstracts[at].readings)
        undecided = {one.source for one in on_abstracts[at].judged if one.verdict.provisional}
        wanted = set(flags.papers_to_read(extraction, context.settings))
        if context.reader.wants_full_text:
            wanted.update(ref for statement in extraction.statements for ref in statement.refs[:1])
        for ref, reading in readings.items():
            if (
                reading.paper
                and not reading.blocked
                and (ref in wanted or reading.source in undecided)
            ):
                readings[ref] = _with(reading, context.sources.full_text(reading.paper))
        for ref in _pages(extraction):
            readings[ref] = _with(Reading(source=ref.key), context.sources.page(ref.key))
        return readings

    fetched = extractions.map(fetch)
    log_step("Read %d documents", sum(bool(r.document) for one in fetched for r in one.values()))
    return fetched


@node("fetch PDFs")
def fetch_pdfs(numbers: Batch[Judgement], context: RunContext) -> Batch[Readings]:
    """arXiv's HTML can be cut short unannounced, so its silence is checked against the PDF."""

    def fetch(_: int, so_far: Judgement) -> Readings:
        silent = {one.source for one in so_far.judged if one.verdict.status is Status.NOT_FOUND}
        readings = dict(so_far.readings)
        for ref, reading in readings.items():
            if reading.paper and reading.document and reading.source in silent:
                pdf = context.sources.pdf(reading.paper)
                if isinstance(pdf, Unavailable) or pdf.digest != reading.document.digest:
                    readings[ref] = _with(reading, pdf)
        return readings

    return numbers.map(fetch)


def _pages(extraction: Extraction) -> Iterable[Ref]:
    """The pages that something rests on. A link beside a paper, to its code say, is not one."""
    return dict.fromkeys(
        ref
        for assertion in (*extraction.numbers, *extraction.statements)
        if assertion.refs and assertion.refs[0].kind in ("url", "name")
        for ref in assertion.refs
        if ref.kind == "url"
    )


def _with(reading: Reading, document: Document | Unavailable) -> Reading:
    if isinstance(document, Document):
        return reading.model_copy(update={"document": document})
    blocked = None if reading.paper else Status.UNAVAILABLE
    return reading.model_copy(update={"reason": document.reason, "blocked": blocked})
