import os
import subprocess
import sys
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.quantities.arithmetic import compare
from claimflow.quantities.grammar import parse
from claimflow.text.folding import fold
from tests.numbers.judging import VOCABULARY, verdict

seeded = settings(derandomize=True, deadline=None, max_examples=200)

_PIECES = (
    r"0 1 3 12 0.0 2.5 1,200 99.9 ８ 1e99 10^ % × x 倍 ms GB K 万 亿 pp - -- ~ → + ± / ( ) "
    r"$ \$ { } ** \times \% , ， . 。 ; : and to from by of than vs with on up half twice three "
    r"一 两 十 成 点 "
    r"分之 至 从 的 比 在 上 分别 latency memory accuracy 吞吐 降低 提升 faster average vLLM (AB)"
)
soup = st.lists(st.sampled_from([*_PIECES.split(), " ", " ", " "]), max_size=30).flatmap(
    lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)])
)
texts = soup | st.text(max_size=60)
values = st.decimals(Decimal("1.01"), Decimal(99), places=2)

_SPELLINGS = [
    [("{} s", 1), ("{}ms", 1000), ("{} 毫秒", 1000), ("{} µs", 10**6)],
    [("{} GB", 1), ("{}MB", 1000), ("{} gigabytes", 1)],
    [("{}x", 1), ("{} 倍", 1), (r"${}\times$", 1), ("**{}**-fold", 1)],
    [("{}%", 1), (r"{}\%", 1), ("{}％", 1), ("百分之{}", 1), ("{} percent", 1)],
    [("{}B", 1), ("{} billion", 1), ("{}亿", 10), ("{}M", 1000)],
]


@seeded
@given(st.text())
def test_folding_keeps_the_length(text):
    assert len(fold(text)) == len(text)


@seeded
@given(texts)
def test_spans_are_exact_ordered_and_inside_their_text(text):
    quantities = parse(text, VOCABULARY)
    for quantity in quantities:
        assert text[quantity.start : quantity.end] == quantity.text != ""
        assert 0 <= quantity.start < quantity.end <= len(text)
        assert 0 <= quantity.value <= quantity.high
    assert all(one.end <= other.start for one, other in pairwise(quantities))


@seeded
@given(values, st.sampled_from(_SPELLINGS), st.randoms(use_true_random=False))
def test_a_quantity_agrees_with_itself_in_any_unit_or_spelling(value, spellings, random):
    one, other = (
        parse(form.format(value * scale), VOCABULARY)[0]
        for form, scale in random.choices(spellings, k=2)
    )
    assert compare(one, other).is_exact


@seeded
@given(soup, soup)
def test_any_claim_gets_a_reason_against_any_abstract(claim, abstract):
    for quantity in parse(claim, VOCABULARY):
        text = f"{claim[: quantity.start]}⟦{quantity.text}⟧{claim[quantity.end :]}"
        assert verdict(text, abstract).reason


@seeded
@given(
    st.permutations(["latency", "memory", "energy", "perplexity"]),
    st.lists(st.integers(1, 9), min_size=2, max_size=2, unique=True),
    st.sampled_from(
        [
            "It cuts {0} by {2} and {1} by {3}.",
            "It cuts {0} and {1} by {2} and {3}, respectively.",
            "It gives {2} lower {0} with {3} less {1}.",
        ]
    ),
)
def test_a_sentence_supports_itself_and_not_its_swap(metrics, tens, form):
    first, second = (f"{ten}1.5%" for ten in tens)
    abstract = form.format(*metrics[:2], first, second)
    assert verdict(form.format(*metrics[:2], f"⟦{first}⟧", second), abstract).status == "supported"
    swapped = form.format(*metrics[:2], f"⟦{second}⟧", first)
    assert verdict(swapped, abstract).status in ("contradicted", "needs_review")


def test_each_amount_of_an_endless_sentence_sees_only_its_surroundings():
    quantities = parse(", ".join(f"case{n} is {n}% faster" for n in range(1, 600)), VOCABULARY)
    assert len(quantities) == 599
    assert max(len(quantity.term_weights) for quantity in quantities) < 200


@pytest.mark.slow
def test_a_match_does_not_depend_on_the_order_of_sets():
    program = """
from claimflow.matching.matcher import Matcher, shipped_model
from claimflow.matching.source import read_source
from tests.numbers.judging import VOCABULARY, figures, paper
source = read_source(paper(
    "We present Tarn, a paged cache for long-context serving. Tarn cuts time to first token by 31% "
    "on chat traces, and raises decoding throughput by 47% over a tuned baseline on code traces."
), None, VOCABULARY)
found, claim = figures(
    "在长上下文的对话负载上，分页缓存 Tarn 把解码吞吐提高了 ⟦41%⟧",
    context=("Paged caches for long-context serving, on chat and code traces",),
)
print(Matcher(found, source, VOCABULARY, shipped_model())._finder.of(claim).features.tolist())
"""
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1
