"""What holds for any input."""

import contextlib
import datetime as dt
import pickle

from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.briefs import extract
from claimflow.briefs.dates import Day, find_dates
from claimflow.decoding import decode
from claimflow.errors import InputError
from claimflow.identifiers import find_ids, is_valid
from claimflow.quantities import load_vocabulary
from claimflow.records import Brief
from tests.briefs.helpers import claims, claims_of

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)

PIECES = [
    "\n", "\n", "\n\n", "\n# ", "\n## ", "\n- ", "\n  - ", "\n1. ", "\n2. ", "\n| ", " | ",
    " |\n", "\n|---|---|\n", "\n---\n", "\n> ",
    "```", "**", "*", "~~", "[", "]", "](", "(", ")", "（", "）", "：", ": ", "。", ". ", "，",
    " ", "  ", "\t", "\\", "《", "》", "[1]", "[^a]",
    "<p>", "</p>", "<li>", "<ol>", "<h2>", "</h2>", "<table>", "<tr>", "<td>", "</table>",
    "<br>", "<b>", "</b>", "&amp;", "&#", "&x", "<!", "<![",
    "<a href='https://arxiv.org/abs/3001.00002'>", "</a>",
    "HeronKV", "arXiv:3001.00001", "3001.xxxxx", "https://blog.example/a", "https://[", "来源",
    "title", "Source", "⚠️ C1", "增量 1", "一、", "Open questions", "References",
    "2.4×", "0", "0%", "40%", "200 ms", "120 ms", " → ", " vs ", "from ", " to ", "3 items",
    "三源", "²", "①", "Change", "posted ", "Jan 7", "2030-01-07", "7▲", "吞吐提升",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=50).map("".join)


@seeded
@given(texts, st.sampled_from(["b.md", "b.html"]))
def test_no_text_raises_and_every_span_is_exact(text, path):
    lines = text.split("\n")
    found = extract(Brief(path=path, digest="", lines=lines), load_vocabulary())
    judged = claims_of(found)
    mentions = [m for claim in judged for m in claim.mentions] + [
        s.mention for s in found.statements
    ]
    for mention in mentions:
        assert lines[mention.line - 1][mention.start : mention.end] == mention.text
    assert len({claim.id for claim in judged}) == len(judged)
    assert all(claim.evidence for claim in judged if claim.status in ("supported", "contradicted"))
    assert claims_of(pickle.loads(pickle.dumps(found))) == judged


@seeded
@given(st.integers(11, 99_999), st.integers(11, 99_999), st.integers(0, 2))
def test_an_honestly_rounded_change_passes(before, after, digits):
    change = f"{100 * (after / before - 1):+.{digits}f}%"
    [claim] = claims(f"Throughput {before:,} → {after:,} tokens/s ({change})", "arithmetic")
    assert claim.status == "supported"


@seeded
@given(st.binary(max_size=200))
def test_any_bytes_are_decoded_or_refused(data):
    with contextlib.suppress(InputError):
        assert "\0" not in decode(data, "f")


@seeded
@given(
    st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_comes_back_whole(text, encoding):
    assert decode(text.encode(encoding), "f") == text


@seeded
@given(
    st.integers(15, 40),
    st.integers(1, 12),
    st.integers(0, 99_999),
    st.sampled_from(["arXiv:{}", "见{}号", "| {} |", "https://arxiv.org/pdf/{}.pdf"]),
)
def test_an_id_is_found_where_it_stands(year, month, serial, frame):
    key = f"{year}{month:02}.{serial:05}"
    text = frame.format(key)
    [found] = find_ids(text)
    assert text[found.start : found.end] == found.key == key and is_valid(key)


@seeded
@given(
    st.dates(dt.date(2000, 1, 1), dt.date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y年%m月%d日", "%b %d, %Y", "%d %B %Y", "%d/%m/%Y"]),
)
def test_a_date_is_among_its_readings(date, spelling):
    [found] = find_dates(date.strftime(spelling))
    assert Day(date.year, date.month, date.day) in found.readings
