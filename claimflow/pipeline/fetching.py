"""Fetching what the checks of a brief ask for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from claimflow.briefs import ParsedBrief
from claimflow.checks.citations.check import check_citations, content_of
from claimflow.flags import ParsedFlags, papers_to_read
from claimflow.model import Status
from claimflow.pipeline.context import RunContext
from claimflow.records import (
    CheckResult,
    Contents,
    Document,
    Lookup,
    Need,
    Paper,
    Ref,
    SourceContent,
    Unavailable,
)
from claimflow.sources import Sources

Needs = set[tuple[Ref, Need]]


@dataclass(frozen=True)
class PaperRecords:
    """What arXiv and the libraries hold of the papers that some briefs cite."""

    by_id: Mapping[str, Lookup]
    by_title: Mapping[str, Lookup]
    latest: Mapping[str, Paper]

    @classmethod
    def fetch(cls, briefs: Sequence[ParsedBrief], sources: Sources) -> "PaperRecords":
        by_id = sources.papers(sorted({key for brief in briefs for key in brief.arxiv_ids}))
        by_title = sources.find_titles(sorted({text for brief in briefs for text in brief.titles}))
        return cls(by_id, by_title, sources.latest(_papers(by_id.values())))

    def of(self, brief: ParsedBrief) -> "PaperRecords":
        """The records of only the papers that this brief cites."""
        by_id = {key: self.by_id[key] for key in brief.arxiv_ids}
        ids = sorted({paper.id for paper in _papers(by_id.values())} & self.latest.keys())
        by_title = {text: self.by_title[text] for text in brief.titles}
        return PaperRecords(by_id, by_title, {id: self.latest[id] for id in ids})

    @property
    def papers(self) -> list[Paper]:
        return _papers((*self.by_id.values(), *self.by_title.values(), *self.latest.values()))


@dataclass(frozen=True)
class CheckedCitations:
    """The verdicts on a brief's citations, and what may be read for each cited paper."""

    results: list[CheckResult]
    contents: Contents

    @classmethod
    def of(
        cls, brief: ParsedBrief, records: PaperRecords, context: RunContext
    ) -> "CheckedCitations":
        results, contents = check_citations(
            brief, records.by_id, records.by_title, context.vocabulary, context.model.lexicon
        )
        # Earlier briefs, notes and people lead to papers that this brief does not cite.
        for key, found in records.by_id.items():
            contents.setdefault(Ref(kind="arxiv", key=key), content_of(key, found))
        for ref, content in contents.items():
            latest = content.paper and records.latest.get(content.paper.id)
            if latest and content.paper and latest.version != content.paper.version:
                contents[ref] = content.model_copy(update={"latest": latest})
        return cls(results, contents)


def first_needs(brief: ParsedBrief, flags: ParsedFlags, context: RunContext) -> Needs:
    """What to fetch whatever the abstracts say: cited pages, and papers that must be read whole.

    A link beside a paper, to its code say, is not a page that anything rests on.
    """
    cited = [claim.refs for claims in (brief.numbers, brief.statements) for claim in claims]
    pages = (refs for refs in cited if refs and refs[0].kind in ("url", "name"))
    papers = papers_to_read(flags)
    if context.reader.wants_full_text:
        papers += [ref for statement in brief.statements for ref in statement.refs[:1]]
    return {(ref, Need.PAGE) for refs in pages for ref in refs if ref.kind == "url"} | {
        (ref, Need.FULL_TEXT) for ref in papers
    }


def prefetch_earlier_versions(wanted: Iterable[tuple[Needs, Contents]], sources: Sources) -> None:
    """Fetch all earlier versions that a batch needs at once: arXiv takes 100 ids in a request."""
    sources.papers(
        key
        for needs, contents in wanted
        for ref, need in needs
        if need is Need.EARLIER_VERSIONS
        for key in _earlier_keys(contents[ref].paper)
    )


def fetch_needed(needs: Needs, contents: Contents, sources: Sources) -> Contents:
    """The contents with what was asked for added, or with the reason why it could not be had."""
    contents = dict(contents)
    for ref, need in sorted(needs, key=lambda pair: (pair[0].key, pair[1])):
        content = contents.get(ref) or SourceContent(source=ref.key)
        if need is Need.PAGE or (content.paper and not content.blocked):
            asked = {"asked": content.asked | {need}}
            contents[ref] = content.model_copy(update=_fetch(need, content, sources) | asked)
    return contents


def _fetch(need: Need, content: SourceContent, sources: Sources) -> dict[str, object]:
    paper = content.paper
    if need is Need.EARLIER_VERSIONS:
        return {"earlier": _papers(sources.papers(_earlier_keys(paper)).values())}
    document: Document | Unavailable
    if paper is None:
        document = sources.page(content.source)
    else:
        document = sources.pdf(paper) if need is Need.PDF else sources.full_text(paper)
    if isinstance(document, Document):
        return {"document": document}
    return {"reason": document.reason, "blocked": None if paper else Status.UNAVAILABLE}


def _earlier_keys(paper: Paper | None) -> list[str]:
    return [f"{paper.id}v{n}" for n in range((paper.version or 1) - 1, 0, -1)] if paper else []


def _papers(found: Iterable[Lookup]) -> list[Paper]:
    return [paper for paper in found if isinstance(paper, Paper)]
