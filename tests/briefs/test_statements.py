import pytest

from tests.briefs.helpers import extraction

HEAD = "## 1. HeronKV: a smaller cache\narXiv: 3001.00001\n\n"


def stated(line):
    return [s.sentence[s.start : s.end] for s in extraction(HEAD + line).statements]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("It evicts stale heads. No retraining is ever needed.", ["No retraining is ever needed."]),
        (
            "- **Method:** heads are scored by how recently they were read.",
            ["heads are scored by how recently they were read."],
        ),
        (
            "- 核心方案：按最近读取时间淘汰注意力头，吞吐提升 2.4 倍",
            ["按最近读取时间淘汰注意力头，吞吐提升 2.4 倍"],
        ),
    ],
)
def test_what_a_source_is_said_to_say(line, expected):
    assert stated(line)[-len(expected) :] == expected


@pytest.mark.parametrize(
    "line",
    [
        "Our take: this is the most useful cache paper of the month.",
        "I think this will matter a great deal for long contexts.",
        "点评：这是本月最有用的缓存论文之一。",
        "建议归入章节：缓存压缩与淘汰策略一节",
        "Next step: rerun it on the staging cluster this week.",
        "Authors: several people at Example Lab and elsewhere",
        "*Example Lab, Sample Institute, Model Group*",
        "### Why it matters\nLong contexts are where the money goes.",
        "The method has the following three parts:",
    ],
)
def test_opinions_notes_plans_and_metadata_are_no_statements(line):
    assert stated(line) == []


def test_prose_without_a_source_is_no_statement():
    assert extraction("# Daily\nIt was a quiet day for inference papers.").statements == []
