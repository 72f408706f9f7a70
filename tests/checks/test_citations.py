import pytest

from claimflow.checks.citations.check import check_citations
from claimflow.matching.matcher import shipped_model
from claimflow.quantities import load_vocabulary
from claimflow.records import Unavailable
from tests.briefs.helpers import HERON, TIDES, claims, extraction, statuses


@pytest.mark.parametrize(
    "text",
    [
        "HeronKV（arXiv 3001.00001）",
        "Heron-KV (arXiv:3001.00001v2)",
        "EbbServe (arXiv 3001.00003)",
        "TidalBatch (arXiv 3001.00003)",
        "《面向突发负载的潮汐批处理》（arXiv 3001.00003）",
        "[Tidal Batching for Bursty Mixture Workloads](https://arxiv.org/abs/3001.00003)",
        "## Caches are getting smaller again\narXiv: 3001.00001",
        "## NVIDIA 新作：更小的缓存\n来源：arXiv 3001.00001",
        "A result from ICLR (arXiv 3001.00001)",
        "## HeronKV: trading some recall for cheaper long chats\narXiv: 3001.00001",
        "BurstTamer (arXiv 3001.00003) lowers tail latency by 44%.",
    ],
)
def test_a_nickname_a_translation_or_a_headline_is_no_error(text):
    assert statuses(text, "citation") == ["supported"]


@pytest.mark.parametrize(
    "text",
    [
        "HeronKV，一种缓存淘汰方法：arXiv:3001.00002",
        "**① HeronKV：缓存淘汰**\n- 链接：https://arxiv.org/abs/3001.00002",
        "PikeServe (arXiv 3001.00002) evicts stale cache pages.",
        "| 3001.00002 | HeronKV · 缓存淘汰 |",
        "[Quantizing Vision Encoders Without Calibration Images](https://arxiv.org/abs/3001.00003)",
    ],
)
def test_another_papers_id(text):
    [claim] = claims(text, "citation")
    assert (claim.status, claim.rule) == ("contradicted", "id-of-another-paper")
    assert claim.evidence[0].quote in claim.reason


@pytest.mark.parametrize(
    "text",
    ["HeronKV（arXiv 3001.00002）", "HeronKV++ (arXiv 3001.00001)", "PikeServe (arXiv 3001.00003)"],
)
def test_another_name_alone_needs_review(text):
    assert statuses(text, "citation") == ["needs_review"]


def test_another_name_with_the_papers_figures_passes_with_a_note():
    [claim] = claims("PikeKV (arXiv 3001.00002) gives a 3.1× speedup.", "citation")
    assert claim.status == "supported" and "“PikeKV” is in neither" in claim.notes[0]


def test_in_a_row_of_names_and_ids_a_name_belongs_to_the_id_after_it():
    text = "HeronKV (eviction) 3001.00001 · OtterDraft (drafts) 3001.00002"
    assert statuses(text, "citation") == ["supported", "supported"]


def test_a_sentence_with_colons_is_no_title():
    text = "After Monday's thread on slow nodes: is there any more work? Found: HK (3001.00001)"
    assert statuses(text, "citation") != ["contradicted"]


def test_a_paper_in_doubt_accuses_no_figure():
    text = "HeronKV (arXiv 3001.00002) gives a 5× speedup."
    assert statuses(text, "citation") + statuses(text, "number") == ["needs_review", "not_found"]


def test_no_number_is_judged_against_another_paper():
    assert statuses("HeronKV (arXiv 3001.00002) shrinks caches 5×.", "number") == ["unsourced"]


def test_an_id_that_is_wrong_in_one_item_still_serves_the_other():
    text = (
        "- HeronKV (3001.00002) shrinks caches 5×.\n- OtterDraft (3001.00002) gives a 3.1× speedup."
    )
    assert statuses(text, "citation") == ["contradicted", "supported"]
    assert statuses(text, "number") == ["unsourced", "supported"]


@pytest.mark.parametrize(
    ("key", "rule"), [("3001.09999", "id-unknown"), ("3013.00001", "id-malformed")]
)
def test_an_id_that_cannot_be_a_papers(key, rule):
    [claim] = claims(f"HeronKV (arXiv:{key})", "citation")
    assert (claim.status, claim.rule) == ("contradicted", rule)
    assert claim.provisional == (rule == "id-unknown")


def test_a_placeholder_is_reported_and_its_heading_tells_the_paper():
    text = (
        f"## {TIDES.title}\nURL: https://arxiv.org/abs/3001.xxxxx (PikeServe)\n\n"
        "Tail latency falls 44%."
    )
    assert extraction(text).arxiv_ids == []
    citation, number = claims(text)
    assert citation.status == "needs_review" and TIDES.id in citation.reason
    assert number.status == "supported" and any("inferred" in note for note in number.notes)


def test_a_withdrawn_paper_needs_review():
    withdrawn = HERON.model_copy(update={"withdrawn": "The main proof is wrong."})
    [claim] = claims("HeronKV (3001.00001)", "citation", [withdrawn])
    assert claim.status == "needs_review" and "proof is wrong" in claim.reason


def test_an_outage_accuses_nobody():
    found = extraction("HeronKV (3001.00001)")
    outage = {"3001.00001": Unavailable(reason="timed out")}
    [judged], readings = check_citations(
        found, outage, {}, load_vocabulary(), shipped_model().lexicon
    )
    assert judged.verdict.status == "unavailable" and judged.verdict.provisional
    assert [reading.blocked for reading in readings.values()] == ["unavailable"]
