"""A figure with a single source."""

import pytest

import claimflow
from tests.flags.desk import paper, sighting


@pytest.mark.parametrize(
    ("text", "origins"),
    [
        (
            "Norvik claims that its Ember card is 7.5× cheaper. No third party has checked.",
            ["Norvik"],
        ),
        ("Ember 成本低 7.5×，数据仅来自 Norvik 官方博客，未经第三方验证。", ["Norvik"]),
        (
            "The 7.5× for Ember comes only from Norvik's keynote; Pellam Weekly repeats it.",
            ["Norvik"],
        ),
        ("Ember is 7.5× cheaper according to Norvik (https://norvik.example/post).", ["Norvik"]),
        (
            "Norvik reports 7.5× for Ember, and Pellam Labs independently measured 7.5×.",
            ["Norvik", "Pellam Labs"],
        ),
        ("Norvik says Ember is 7.5× cheaper.", ["Norvik"]),
        ("Ember is 7.5× cheaper, says Norvik.", ["Norvik"]),
        ("Ember may be 7.5× cheaper, with no independent check.", []),
    ],
)
def test_origins(text, origins):
    found = sighting(f"Single source\n{text}")
    assert (found.kind, found.provenance.origins) == ("single_source", origins)


def test_other_sources_in_the_brief_count():
    above = (
        "## Items\n\n### Ember review\nhttps://one.example/a\n\nEmber is 7.5× cheaper.\n\n"
        "### Ember on test\nhttps://two.example/b\n\nEmber came out 7.5× cheaper.\n\n"
        "### Kernels\nhttps://three.example/c\n\nFusion is 7.5× faster."
    )
    found = sighting("Single source\nEmber's 7.5× lacks independent checks.", above=above)
    assert found.outcome == "two origins"
    assert "one.example and two.example" in found.finding


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Norvik claims 7.5× lower cost: $30.00 per hour against $4.00 per hour.",
            "= 7.5, as stated",
        ),
        ("Norvik claims 9× lower latency: 300 ms against 40 ms.", "= 7.5, not the stated 9×"),
        ("Norvik claims 7.5× lower cost.", "inputs are not given"),
        (
            "Norvik claims 7.5× lower cost, from a cost model and not measured.",
            "modelled, not measured",
        ),
        ("Norvik measured 7.5× lower cost.", "it was measured"),
        (
            "Norvik claims 7.5×; it is unclear whether that was measured.",
            "Nothing that was read says",
        ),
    ],
)
def test_the_basis_and_the_ratio(text, words):
    assert words in sighting(f"Single source\n{text}").finding


def test_a_paper_that_is_only_cited_nearby_is_no_origin():
    above = "Tidepool (arXiv:3103.01234) caches prompts."
    found = sighting("Single source\nEmber's 7.5× is from its own white paper.", above=above)
    assert found.provenance.origins == ["Ember"]


def test_the_source_itself_is_quoted():
    sentence = "Our simulation shows 7.5× lower latency (300 ms versus 40 ms)."
    found = sighting(
        "Single source\nEmber's 7.5× (arXiv 3103.01234) has no independent confirmation.",
        paper(f"We present Ember. {sentence}"),
    )
    assert found.evidence[0].quote == sentence
    assert "The source says it was modelled" in found.finding
    assert "300 ms / 40 ms = 7.5" in found.finding


def test_a_name_within_another_word_is_another_origin():
    found = sighting("Single source\nNorv reports a 3× speedup, and NorvX reports a 3× speedup.")
    assert found.provenance.origins == ["Norv", "NorvX"]


def test_the_flag_agrees_with_the_briefs_own_arithmetic(tmp_path):
    text = "只有单一来源：Norvik 称吞吐从 1000 tok/s 到 2500 tok/s（提升了 1.5 倍）。"
    (tmp_path / "b.md").write_text(f"# 简报\n\n## 疑点\n\n- C1：{text}\n", encoding="utf-8")
    (flag,) = claimflow.verify(tmp_path / "b.md", offline=True).briefs[0].flags
    assert "as stated" in flag.finding


def test_a_difference_is_recomputed_like_a_ratio():
    found = sighting("Only the vendor says that TTFT is 60 ms against 100 ms (40 ms less).")
    assert found.kind == "single_source"
    assert "as stated" in found.finding
