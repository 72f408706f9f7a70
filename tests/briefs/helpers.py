"""Fictional papers, and the path from a brief's text to its claims."""

from textwrap import dedent

from claimflow.briefs import extract
from claimflow.checks.citations.check import check_citations
from claimflow.checks.internal import check_brief
from claimflow.checks.merge import to_claims
from claimflow.checks.numbers.check import NumberChecker
from claimflow.identifiers import split_version
from claimflow.matching.matcher import shipped_model
from claimflow.quantities import load_vocabulary
from claimflow.records import Absent, Brief, Paper

HERON = Paper(
    id="3001.00001",
    title="HeronKV: Evicting Stale Heads from the KV Cache",
    abstract="We present HeronKV, which evicts stale attention heads during decoding. "
    "HeronKV improves throughput by 2.4x over vLLM and reduces memory by 37%.",
)
OTTER = Paper(
    id="3001.00002",
    title="OtterDraft: Speculative Decoding with Borrowed Drafts",
    abstract="OtterDraft borrows draft tokens from neighbouring requests. "
    "It achieves a 3.1x speedup and an acceptance rate of 82%.",
)
TIDES = Paper(
    id="3001.00003",
    title="Tidal Batching for Bursty Mixture Workloads",
    abstract="We study bursty arrivals. Our scheduler, EbbServe, lowers tail latency by 44%.",
)
PAPERS = (HERON, OTTER, TIDES)
NOWHERE = Absent(reason="arXiv has no such paper")


def brief(text, path="brief.md"):
    return Brief(path=path, digest="", lines=dedent(text).strip("\n").split("\n"))


def extraction(text, path="brief.md"):
    return extract(brief(text, path), load_vocabulary())


def check_numbers(found, readings):
    checker = NumberChecker(found, load_vocabulary(), shipped_model())
    return list(checker.check(readings).results.values())


def claims_of(found, papers=PAPERS):
    vocabulary = load_vocabulary()
    by_id, by_title = {p.id: p for p in papers}, {p.title: p for p in papers}
    judged, readings = check_citations(
        found,
        {key: by_id.get(split_version(key)[0], NOWHERE) for key in found.arxiv_ids},
        {title: by_title.get(title, NOWHERE) for title in found.titles},
        vocabulary,
        shipped_model().lexicon,
    )
    judged += check_brief(found, vocabulary) + check_numbers(found, readings)
    return to_claims("brief", judged)


def claims(text, kind=None, papers=PAPERS):
    return [c for c in claims_of(extraction(text), papers) if kind in (None, c.kind)]


def statuses(text, kind):
    return [claim.status for claim in claims(text, kind)]


def sources(text):
    """Each number as written, with the key of its likeliest source."""
    return [(n.mention.text, n.refs[0].key if n.refs else None) for n in extraction(text).numbers]
