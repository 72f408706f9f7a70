"""Version claims anywhere in a brief, and the doubts that rest on releases."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.errors import InputError
from claimflow.flags.feature_claims import feature_brought
from claimflow.flags.products import load_products
from claimflow.flags.versions import find_versions
from tests.flags.desk import sighting, version_claims


@pytest.mark.parametrize(
    ("text", "status", "rule"),
    [
        ("We moved to Quillon v1.4.1 last week.", "supported", "release-exists"),
        ("集群已用 Quillon 1.4.1，运行正常。", "supported", "release-exists"),
        ("羽刃 1.4.1 已发布。", "supported", "release-exists"),
        ("Install `quillon==1.4.1`.", "supported", "release-exists"),
        ("Quillon 1.4 is on all nodes.", "supported", "release-exists"),
        ("Quillon release/1.5.0 is out.", "supported", "release-exists"),
        ("Quillon v1.5.1-rc.0 is tagged.", "supported", "release-exists"),
        ("Quillon v1.5.1rc1 is out.", "contradicted", "no-such-release"),
        ("Quillon v9.0.0 is out.", "contradicted", "no-such-release"),
        ("Quillon v7.0.0 is out.", "contradicted", "no-such-release"),
        ("Quillon v1.5.0.post1 is out.", "needs_review", "no-such-release"),
        ("Quillon needs python 3.11.7.", "needs_review", "no-such-release"),
        ("Quillon 3.7 is out.", "needs_review", "no-such-release"),
        ("Quillon 1.5.0 adds a deadline-aware scheduler.", "contradicted", "feature-is-older"),
        (
            "Quillon v1.5.0（2031-03）新增 Deadline-Aware Scheduler，可降延迟。",
            "contradicted",
            "feature-is-older",
        ),
        ("The deadline-aware scheduler is new in Quillon 1.5.", "contradicted", "feature-is-older"),
        ("New in Quillon 1.5.0: speculative decoding.", "contradicted", "feature-is-older"),
        ("投机解码是 Quillon 1.5.0 新增的。", "contradicted", "feature-is-older"),
        (
            "Quillon 1.5.0 introduces warm standby replicas, which help.",
            "supported",
            "feature-is-new",
        ),
        ("Quillon 1.4.0 adds lattice routing.", "supported", "feature-is-new"),
        ("Quillon 1.4.0 adds paged attention for encoders.", "supported", "feature-is-new"),
        (
            "Quillon 1.5.0 adds paged attention for diffusion.",
            "needs_review",
            "feature-may-be-older",
        ),
        ("Quillon 1.5.0 adds a tokenizer.", "needs_review", "feature-may-be-older"),
        ("Quillon 1.5.0 adds moon phase sharding.", "not_found", "feature-not-in-notes"),
        ("Brindle v2.0.1 is out.", "unsourced", "unknown-product"),
    ],
)
def test_a_version_claim_is_judged_by_the_releases(github, text, status, rule):
    (claim,) = version_claims(text)
    assert (claim.verdict.status, claim.verdict.rule) == (status, rule)
    assert claim.verdict.evidence or status in ("not_found", "unsourced")
    mention = claim.mentions[0]
    assert text[mention.start : mention.end] == mention.text


@pytest.mark.parametrize(
    "text",
    [
        "Quillon 1.5× faster, Quillon 1.2 s, Quillon 42.5 against 40.1.",
        "The upcoming Quillon v2.0.0 will fix it.",
        "Quillon v2.0.0 尚未发布。",
        "~~~\nQuillon v8.8.8\n~~~\n\n<!-- Quillon v8.8.8 -->\n\nNot ~~Quillon v8.8.8~~ here.",
        "| Engine | Score |\n|---|---|\n| Quillon | 3.7 |",
        "Llama 3.1 and DeepSeek V3.2 in §1.2.3 on 10.0.0.1.",
        "See https://example.org/quillon-v8.8.8/notes",
    ],
)
def test_what_asserts_no_release_is_no_claim(github, text):
    assert version_claims(text) == []


def test_a_later_version_on_the_line_is_of_the_same_product(github):
    claims = version_claims("Quillon v1.4.0 leaks, so use v1.4.1 with CUDA 12.4.")
    assert [claim.text for claim in claims] == ["Quillon v1.4.0", "Quillon v1.4.1"]


@pytest.mark.parametrize("text", ["It arrived in 1.5.0 as a preview.", "该功能是 1.5 版的新特性。"])
def test_the_heading_of_a_doubt_names_the_feature_that_is_called_new(github, text):
    (claim,) = version_claims(f"## Doubts\n\n### F1: Quillon's deadline-aware scheduler\n{text}")
    assert claim.verdict.rule == "feature-is-older"


@pytest.mark.parametrize(
    "text",
    [
        "FernServe 0.3.0 is out.\n\nhttps://github.com/example-lab/fern-serve",
        "Fern v0.3.0 is out.\n\nhttps://github.com/example-lab/fern-serve/releases",
        "Fern (https://github.com/example-lab/fern-serve) v0.3.0 is out.",
        "[Bracken](https://github.com/example-lab/fern-serve) v0.3.0 is out.",
    ],
)
def test_a_link_in_the_brief_names_the_repository(github, text):
    github.add("example-lab/fern-serve", [("0.3.0", "2031-01-01")])
    (claim,) = version_claims(text)
    assert (claim.verdict.status, claim.source) == ("supported", "github:example-lab/fern-serve")


def test_the_version_of_a_linked_model_is_not_contradicted_by_its_code(github):
    github.add("example-lab/fern", [("v1.1.0", "2031-01-01")])
    (claim,) = version_claims("Fern v1.5 beats it. https://github.com/example-lab/fern")
    assert claim.verdict.status == "needs_review"


def test_a_link_to_a_fork_does_not_replace_a_known_repository(github):
    (claim,) = version_claims("Quillon v1.4.1, patched in https://github.com/someone/quillon")
    assert claim.source == "github:example-lab/quillon"


def test_a_backport_is_not_an_earlier_release(github):
    notes = "* Add warm standby"
    github.add(
        "example-lab/quillon", [("v2.0.0", "2031-01-01", notes), ("v1.9.1", "2031-02-01", notes)]
    )
    assert version_claims("Quillon v2.0.0 adds warm standby.")[0].verdict.status == "supported"


def test_a_list_that_was_cut_short_contradicts_nothing(github):
    github.page_size = 1
    github.add("example-lab/quillon", [(f"v1.{n}.0", "2031-01-01") for n in range(12)])
    assert version_claims("Quillon v1.0.0 is out.")[0].verdict.status == "not_found"


def test_offline_is_unavailable_and_asks_nothing(github, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_OFFLINE", "true")
    (claim,) = version_claims("Quillon v1.4.1 is out.")
    assert (claim.verdict.status, claim.verdict.provisional) == ("unavailable", True)
    assert github.seen == []


def test_a_bad_products_file_is_named(tmp_path):
    path = tmp_path / "products.toml"
    path.write_text('[products.Quillon]\nrepository = "../../user"')
    with pytest.raises(InputError, match=r"products\.Quillon\.repository: must be owner/name"):
        load_products([path])


@pytest.mark.parametrize(
    "doubt",
    [
        "Pin Quillon to v1.4.1rc1\nQuillon v1.4.0 has a memory leak in the LoRA loader.",
        "Quillon 版本建议\nv1.4.0 的 LoRA 加载存在内存泄漏，建议生产锁定 v1.4.1rc1。",
        "Avoid Quillon 1.4.0\nIt leaks memory when LoRA adapters load. Move to 1.4.1rc1 instead.",
    ],
)
def test_an_advised_prerelease_is_superseded_by_the_release_with_the_fix(github, doubt):
    found = sighting(doubt)
    assert (found.kind, found.outcome) == ("version_advice", "pre-release, superseded")
    assert "superseded by v1.4.1 (2031-02-01); the latest is v1.5.0" in found.finding
    assert found.evidence[-1].quote == "Fix a memory leak in the LoRA loader"
    assert "v1.4.1 fixes" in found.next_step


@pytest.mark.parametrize(
    ("doubt", "outcome", "words"),
    [
        ("Pin Quillon v1.5.1rc1\nIt avoids a crash.", "not found", "nearest is v1.5.1rc0"),
        ("Upgrade to Quillon v1.5.0\nQuillon v1.3.0 hangs.", "current", "No later release"),
        (
            "Do not upgrade to Quillon v1.4.0\nStay on v1.3.0.",
            "superseded",
            "advised Quillon v1.3.0",
        ),
        (
            "Skip Quillon v1.4.0\nIt has a regression; roll back.",
            "superseded",
            "avoided Quillon v1.4.0",
        ),
        ("Pin Brindle v2.0.1rc2\nv2.0.0 crashes.", "not looked up", "v2.0.1rc2 is a pre-release"),
    ],
)
def test_version_advice(github, doubt, outcome, words):
    found = sighting(doubt)
    assert found.outcome == outcome
    assert words in found.finding
    assert bool(found.not_looked_up) == (outcome == "not looked up")


def test_an_advised_version_may_be_among_the_tags_that_were_not_read(github):
    github.page_size = 1
    github.add("example-lab/quillon", tags=[f"v2.0.{n}" for n in range(20, 0, -1)])
    found = sighting("Pin Quillon v2.0.1\nIt avoids a crash.")
    assert "among the older tags" in found.next_step
    assert found.not_looked_up


@pytest.mark.parametrize(
    ("doubt", "outcome", "words"),
    [
        (
            "Unproven in production\nQuillon 1.5.0 adds a deadline-aware scheduler.",
            "not new",
            "v1.2.0",
        ),
        ("生产验证未知\nQuillon 1.5.0 新增 warm standby replicas，尚无案例。", "new", "v1.5.0"),
        (
            "Is Quillon's lattice routing production-ready?\nNobody says.",
            "since v1.4.0",
            "2 releases ago",
        ),
        (
            "Quillon 的 Lattice Routing 成熟度存疑\n未见生产案例。",
            "since v1.4.0",
            "Lattice Routing first",
        ),
        (
            "Brindle's hot swap is experimental\nNo production use is known.",
            "not looked up",
            "person",
        ),
    ],
)
def test_maturity(github, doubt, outcome, words):
    found = sighting(doubt)
    assert (found.kind, found.outcome) == ("maturity", outcome)
    assert words in found.finding
    assert "Production use is a person's call." in found.finding


_PIECES = [
    "vLLM",
    " ",
    "v",
    "1.2",
    ".3",
    "rc1",
    " adds ",
    "新增",
    "new in ",
    "(",
    ")",
    "\n",
    "F",
    "是",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_versions_stand_where_they_are_said_to(text):
    for named in find_versions(text, load_products()):
        assert text[named.start : named.end].endswith(named.written)
        assert "\n" not in text[named.start : named.end]
        assert (feature_brought(text, named) or "") in text


def test_a_roadmap_holds_its_subheadings(github):
    planned = ("v0.8.0", "2031-01-01", "## Roadmap\n### Q3\n* Warm standby\n## Fixed\n* Cold start")
    github.add("example-lab/fern", [planned, ("v0.9.0", "2031-02-01", "* Add warm standby")])
    link = "\n\nhttps://github.com/example-lab/fern"
    rules = [
        version_claims(f"Fern v0.9.0 adds {feature}.{link}")[0].verdict.rule
        for feature in ("warm standby", "cold start")
    ]
    assert rules == ["feature-is-new", "feature-is-older"]
