import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.readers.local.clauses import LONGEST_PART, clauses, parts, plain
from claimflow.readers.local.findings import is_finding
from tests.readers.fiction import said

PIECES = [
    "缓存放在主机内存里",
    "it reads the blocks",
    ";",
    "。",
    "——",
    ",但",
    ", and ",
    " ",
    "x" * 300,
]


def test_markup_and_citations_are_not_part_of_what_is_said():
    written = r"**Kestrel**（arXiv:2601.99001v2）快 $2\times$，见 https://example.org/a"
    assert plain(written) == "Kestrel 快 2×,见"
    assert plain("Kestrel(arXiv:2601.99001)is fast") == "Kestrel is fast"


@pytest.mark.parametrize(
    "expected",
    [
        ["长提示词上吞吐明显更高,", "但短提示词上几乎没有收益"],
        [
            "The keys stay on the device;",
            "the values move to the host,",
            "so more requests fit in it.",
        ],
        ["It moves keys, values, and masks."],
        ["更快;但要占用更多的主机内存"],
    ],
)
def test_a_compound_statement_is_split_where_each_side_asserts_something(expected):
    assert clauses((" " if expected[0].isascii() else "").join(expected)) == expected


@given(st.lists(st.sampled_from(PIECES)).map("".join))
@settings(derandomize=True, deadline=None)
def test_splitting_loses_nothing(text):
    for split in (clauses, parts):
        assert "".join("".join(split(text)).split()) == "".join(text.split())


def test_only_a_long_statement_is_judged_in_parts():
    clause = "the router predicts the next blocks;"
    assert parts(clause * 3) == [clause * 3]
    long = parts(clause * 30)
    assert len(long) == 2
    assert all(len(part) <= LONGEST_PART for part in long)


@pytest.mark.parametrize(
    ("sentence", "context", "expected"),
    [
        ("主要結論：块越大越好", [], True),
        ("Larger blocks are better.", ["Key findings"], True),
        ("The foundation is a router.", [], False),
        ("方法：把块搬到主机", [], False),
    ],
)
def test_a_finding_is_known_by_its_label_or_its_lead_in(sentence, context, expected):
    assert is_finding(said(sentence).model_copy(update={"context": context})) is expected
