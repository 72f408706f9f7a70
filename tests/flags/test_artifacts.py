"""Doubts about a paper's method or code."""

import pytest

from claimflow.records import Document, Passage
from tests.flags.desk import as_json, paper, sighting

LIMIT = "All our evaluation uses synthetic traces on one GPU."
ABSTRACT = f"We present Tidepool, a cache for long prompts. It doubles throughput. {LIMIT}"
CODE = "Is Tidepool's code available?\nThe paper (arXiv 3103.01234) may have no repository."


@pytest.mark.parametrize(
    "doubt",
    [
        "Tidepool's methodology\narXiv 3103.01234 is evaluated only on synthetic traces.",
        "Tidepool 评测方法存疑\narXiv 3103.01234 的评测只用了合成 trace。",
    ],
)
def test_the_passage_on_the_concern_is_quoted(github, doubt):
    found = sighting(doubt, paper(ABSTRACT))
    assert found.kind == "method_or_artifact"
    assert (found.evidence[0].locator, found.evidence[0].quote) == ("abstract", LIMIT)


def test_silence_names_what_was_read(github):
    found = sighting("Tidepool's methodology\narXiv 3103.01234 has no ablation.", paper(ABSTRACT))
    assert "No passage of the abstract" in found.finding
    assert "full text" in found.not_looked_up[0]


@pytest.mark.parametrize(
    ("repository", "outcome"),
    [({}, "code exists"), ({"size": 0}, "repository is empty"), (None, "link is dead")],
)
def test_the_papers_link_comes_before_any_search(github, repository, outcome):
    if repository is not None:
        github.add("example-lab/tp", **repository)
    found = sighting(CODE, paper(f"{ABSTRACT} Code is at https://github.com/example-lab/tp."))
    assert found.outcome == outcome
    assert github.paths == ["/repos/example-lab/tp"]


def test_a_tool_that_the_paper_uses_is_not_its_code(github):
    github.add("example-lab/tidepool")
    passages = [
        Passage(locator="§2", text="We build on https://github.com/example-lab/quillon."),
        Passage(locator="§6", text="See https://github.com/example-lab/tidepool for details."),
    ]
    document = Document(source="arxiv:3103.01234", digest="d", passages=passages)
    found = sighting(CODE, paper(ABSTRACT, document=document))
    assert (found.outcome, found.evidence[0].locator) == ("code exists", "§6")


def test_a_search_result_is_only_a_candidate(github):
    github.found = [
        {"full_name": "someone/tidepool", "description": "Tide tables for surfers"},
        {"full_name": "example-lab/tidepool", "description": "A cache for long prompts"},
    ]
    found = sighting(CODE, paper(ABSTRACT))
    assert found.outcome == "candidate repository"
    assert "not confirmed as the authors': example-lab/tidepool" in found.finding
    assert github.seen[0].query["q"] == "Tidepool"


def test_a_search_that_timed_out_is_not_an_empty_one(github):
    assert sighting(CODE, paper(ABSTRACT)).outcome == "code not found"
    github.routes["/search/repositories"] = as_json(
        {"items": [{"full_name": "someone/else"}], "incomplete_results": True}
    )
    found = sighting(
        CODE.replace("Tidepool", "Rockpool"), paper(ABSTRACT.replace("Tidepool", "Rockpool"))
    )
    assert (found.outcome, found.provisional) == ("code not looked up", True)
