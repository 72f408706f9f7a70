"""The same brief gives the same verdicts however it was saved."""

import io
import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from claimflow.briefs import extract, find_briefs, limits, read_brief
from claimflow.briefs.formats import webpage
from claimflow.errors import InputError
from claimflow.quantities import load_vocabulary
from tests.briefs.helpers import claims_of, extraction

TEXT = """# 推理简报 2030-01-07
本期共 3 条。

## 1. HeronKV
来源:https://arxiv.org/abs/3001.00001

- 吞吐提升 2.4 倍
- 显存降低 47%

## 2. 自测
来源:https://blog.example/test

| 指标 | 基线 | 优化后 | 变化 |
|---|---|---|---|
| 延迟 | 1,200 ms | 600 ms | -40% |

## 待核实
- 成本数字只有单一来源,尚无第三方核验。
"""
TRADITIONAL = str.maketrans(
    "简报条来显测标线优后变迟实数单无验", "簡報條來顯測標線優後變遲實數單無驗"
)
FULL_WIDTH = {ord(c): ord(c) + 0xFEE0 for c in "0123456789%:,"}
PAGE = """<!DOCTYPE html><html><head><title>x</title><style>p {width: 50%}</style></head><body>
<h1>推理简报 2030-01-07</h1><p>本期共 3&nbsp;条。</p>
<h2>1. HeronKV</h2><p>来源:<a
 href="https://arxiv.org/abs/3001.00001">arXiv</a></p>
<ul><li>吞吐提升 <b>2.4</b> 倍</li><li><p>显存降低 47&#37;</p></li></ul><pre>加速 9 倍</pre>
<h2>2. 自测</h2><p>来源:https://blog.example/test</p>
<table><tr><th>指标<th>基线<th>优化后<th>变化
<tr><td>延迟</td><td>1,200 ms</td><td><p>600 ms</p></td><td>&minus;40%</td></tr></table>
<h2>待核实</h2><ul><li>成本数字只有单一来源,尚无第三方核验。</li></ul></body></html>"""


def outcome(path, data):
    path.write_bytes(data)
    found = extract(read_brief(path), load_vocabulary())
    claims = claims_of(found)
    for mention in (mention for claim in claims for mention in claim.mentions):
        assert found.brief.lines[mention.line - 1][mention.start : mention.end] == mention.text
    return str(found.date), len(found.doubts), sorted((c.kind, c.status, c.id) for c in claims)


@pytest.fixture
def expected(tmp_path):
    date, doubts, claims = result = outcome(tmp_path / "plain.md", TEXT.encode())
    assert (date, doubts) == ("2030-01-07", 1)
    assert [kind for kind, status, _ in claims if status == "contradicted"] == [
        "arithmetic",
        "count",
        "number",
    ]
    return result


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk", "gb18030"]
)
def test_encodings(tmp_path, expected, encoding):
    assert outcome(tmp_path / "简报 一.txt", TEXT.encode(encoding)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "big5", "gbk"])
def test_traditional_characters(tmp_path, expected, encoding):
    assert outcome(tmp_path / "b.md", TEXT.translate(TRADITIONAL).encode(encoding)) == expected


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "  \n"),
        TEXT.replace(" ", "\xa0"),
        TEXT.translate(FULL_WIDTH),
        "---\nlayout: post\n---\n" + TEXT,
        "内部资料\n\n" + TEXT,
        TEXT.replace("2030-01-07", "2030年1月7日"),
        TEXT.replace("2030-01-07", "Jan 7, 2030"),
        TEXT.replace("2030-01-07", "2030/1/7"),
        TEXT + "\n```python\nspeedup = 9.9  # 加速 9.9 倍\n```\n",
    ],
)
def test_spellings(tmp_path, expected, text):
    assert outcome(tmp_path / "b.md", text.encode()) == expected


@pytest.mark.parametrize("page", [PAGE, PAGE.replace("\n", "")])
def test_html(tmp_path, expected, page):
    assert outcome(tmp_path / "b.html", page.encode()) == expected


def test_html_cells_that_span_rows_keep_the_columns_in_place():
    page = (
        "<table><tr><th>Engine<th>Load<th>TTFT (ms)<tr><td rowspan=2>Pike<td>low<td>40"
        "<tr><td>high<td>95</table>"
    )
    rows = [block.shown for block in webpage.read([page]).blocks]
    assert rows == ["Pike | low | 40", "Pike | high | 95"]


def test_visible_lines_keep_offsets_and_hide_code():
    visible = extraction("a ~~b~~ <!-- c --> d\n~~~\ne\n~~~").visible
    assert ([line.split() for line in visible], visible[0].index("d")) == (
        [["a", "d"], [], [], []],
        19,
    )


def add_link(paragraph, words, address):
    link = OxmlElement("w:hyperlink")
    link.set(qn("r:id"), paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, True))
    link.append(paragraph.add_run(words)._r)
    paragraph._p.append(link)


def test_word(tmp_path, expected):
    document = docx.Document()
    document.add_heading("推理简报 2030-01-07", 0)
    document.add_paragraph("本期共 3 条。")
    document.add_heading("1. HeronKV", 1)
    add_link(document.add_paragraph("来源:"), "arXiv", "https://arxiv.org/abs/3001.00001")
    document.add_paragraph("吞吐提升 ", "List Bullet").add_run("2.4 倍").bold = True
    document.add_paragraph("显存降低 47%", "List Bullet")
    document.add_paragraph("加速 9 倍", "macro")
    document.add_heading("2. 自测", 1)
    document.add_paragraph("来源:https://blog.example/test")
    table = document.add_table(2, 4)
    for cell, words in zip(
        table._cells,
        ["指标", "基线", "优化后", "变化", "延迟", "1,200 ms", "600 ms", "-40%"],
        strict=True,
    ):
        cell.text = words
    document.add_heading("待核实", 1)
    document.add_paragraph("成本数字只有单一来源,尚无第三方核验。", "List Bullet")
    saved = io.BytesIO()
    document.save(saved)
    assert outcome(tmp_path / "b.docx", saved.getvalue()) == expected


def archive(name, data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\xef\xbb\xbf \n", "empty"),
        (lambda: bytes(range(256)) * 8, "binary"),
        (lambda: b"%PDF-1.7", "a PDF"),
        (lambda: archive("notes.txt", "hello"), "another kind of archive"),
        (lambda: archive("a", "hello")[:30], "damaged"),
        (lambda: archive("word/document.xml", bytes(limits.UNPACKED_BYTES + 1)), "unpacks to over"),
        (lambda: b"a" * (limits.FILE_BYTES + 1), "larger than 16 MiB"),
        (lambda: b"a" * (limits.CHARACTERS + 1), "characters"),
        (lambda: b"a\n" * (limits.LINES + 1), "100,000 lines"),
        (lambda: b"a\n" + b"b" * (limits.LINE_CHARACTERS + 1), "line 2 is over"),
        (lambda: b"12 ms, 7 ms\n" * (limits.NUMBERS // 2 + 1), "50,000 numbers"),
        (lambda: b"|a|\n" * (limits.TABLE_ROWS + 1), "10,000 rows"),
        (lambda: b"|a" * (limits.TABLE_COLUMNS + 1) + b"|", "100 columns"),
        (lambda: b"<html><table><tr>" + b"<td>a" * (limits.TABLE_COLUMNS + 1), "100 columns"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, make, cause):
    with pytest.raises(InputError, match=f"bad.md: .*{cause}"):
        outcome(tmp_path / "bad.md", make())


def test_folders_are_searched_and_what_is_missing_is_reported(tmp_path):
    for name in (
        "in/a.md",
        "in/sub/b.DOCX",
        "in/~$b.docx",
        "in/.git/c.md",
        "in/d.png",
        "none/e.png",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found, problems = find_briefs([tmp_path / n for n in ("in", "in/a.md", "none", "gone.md")])
    assert [path.name for path in found] == ["a.md", "b.DOCX"]
    assert ["no brief" in problems[0].reason, "no such" in problems[1].reason] == [True, True]
