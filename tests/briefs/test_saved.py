"""Word and HTML as programs write them: each part is read, or is named as unread."""

import html
import io
import random
import time
import zipfile

import pytest

import claimflow
from claimflow.briefs import extract, find_briefs, read_brief
from claimflow.briefs.formats import webpage
from claimflow.errors import InputError
from claimflow.quantities import load_vocabulary
from claimflow.report import markdown, text
from claimflow.report.content import ReportContent
from claimflow.warehouse import briefs
from claimflow.warehouse.database import Warehouse
from tests.briefs.test_files import PAGE, TEXT, outcome
from tests.support import OFFLINE

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"


def word(body, namespace=WORD, **parts):
    """Each keyword is the root element of a further part, with its content."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for root, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            xml = f'<w:{root} xmlns:w="{namespace}" xmlns:m="{MATH}">{content}</w:{root}>'
            archive.writestr(zipfile.ZipInfo(f"word/{root}.xml"), xml, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def run(words, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{words}</w:t></w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(one if one[0] == '<' else run(one) for one in runs)}</w:p>"


def cell(content, look=""):
    return (
        f"<w:tc><w:tcPr>{look}</w:tcPr>{content if '<' in content else paragraph(content)}</w:tc>"
    )


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in rows) + "</w:tbl>"


def read(tmp_path, data, name="b.docx"):
    (tmp_path / name).write_bytes(data)
    return read_brief(tmp_path / name)


RAISED = '<w:vertAlign w:val="superscript"/>'
MERGED = table(
    [cell("Pike", '<w:vMerge w:val="restart"/>'), cell("40 ms", '<w:gridSpan w:val="2"/>')],
    [cell("<w:p/>", "<w:vMerge/>"), cell("a"), cell(table([cell("b"), cell("9%")]))],
)
BODIES = {
    f"<w:sdt><w:sdtContent>{paragraph('82%')}</w:sdtContent></w:sdt>": ["82%"],
    paragraph("by ", "<m:oMath><m:r><m:t>82%</m:t></m:r></m:oMath>"): ["by 82%"],
    paragraph(run("82%", "<w:strike/>"), run("!", "<w:dstrike/>"), " 62%"): ["~~82%!~~ 62%"],
    paragraph("310", run("1", RAISED), " ms, 10", run("6", RAISED)): ["310 ms, 10^6"],
    paragraph(run("82%", '<w:b w:val="True"/>')): ["**82%**"],
    paragraph(f"<w:del>{run('82%')}</w:del><w:ins>{run('62%')}</w:ins>"): ["62%"],
    paragraph(f"<w:fldSimple w:instr='HYPERLINK \"u\"'>{run('a')}</w:fldSimple>"): ["a[](u)"],
    paragraph("a") + "<w:p/>" + paragraph("b"): ["a", "", "b"],
    MERGED: ["| Pike | 40 ms |  |", "|---|---|---|", "| Pike | a | b 9% |"],
    table([cell(table([cell("a"), cell("82%")]))]): ["| a | 82% |", "|---|---|"],
}


@pytest.mark.parametrize("namespace", [WORD, STRICT])
@pytest.mark.parametrize(("body", "lines"), BODIES.items(), ids=range(len(BODIES)))
def test_word_is_read_as_it_shows(tmp_path, body, lines, namespace):
    brief = read(tmp_path, word(body, namespace))
    assert (brief.lines, brief.unread) == (lines, [])


def test_a_footnote_gives_its_source(tmp_path):
    body = paragraph("Pike cuts latency by 40%.", '<w:r><w:footnoteReference w:id="5"/></w:r>')
    note = f'<w:footnote w:id="5">{paragraph("https://blog.example/pike")}</w:footnote>'
    (number,) = extract(read(tmp_path, word(body, footnotes=note)), load_vocabulary()).numbers
    assert number.refs[0].key == "https://blog.example/pike"


def test_what_word_holds_and_is_not_read_is_named_in_every_report(tmp_path, home):
    body = paragraph(
        "It is small.",
        run("82%", "<w:vanish/>"),
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num></m:f></m:oMath>",
        f"<w:novelty>{run('*9%*')}</w:novelty>",
    )
    read(tmp_path, word(body, hdr=paragraph("Desk"), comments=paragraph("Sure?")))
    report = claimflow.verify(tmp_path / "b.docx", **OFFLINE)
    (brief,) = report.briefs
    assert brief.unread == [
        "comments",
        "equations",
        "hidden text",
        "page headers",
        "the text “*9%*”",
    ]
    assert "equations; hidden text" in text.render(ReportContent(report))
    assert "“\\*9%\\*”" in markdown.render(ReportContent(report))
    with Warehouse(home).read() as con:
        assert briefs.texts(con, [brief.id])[brief.id].unread == brief.unread


def encrypted():
    data = bytearray(word(paragraph("a")))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (encrypted, "password"),
        (lambda: word("<w:p/>" * 100_001), "100,000 paragraphs"),
        (lambda: word(paragraph("a") * 200_000), "500,000 elements"),
        (lambda: word(table([cell("a", '<w:gridSpan w:val="5000000"/>')])), "100 columns"),
        (lambda: word("<w:sdt><w:sdtContent>" * 900 + "</w:sdtContent></w:sdt>" * 900), "damaged"),
    ],
)
def test_word_is_refused_before_the_work_is_done(tmp_path, make, cause):
    data, start = make(), time.process_time()
    with pytest.raises(InputError, match=f"b.docx: .*{cause}"):
        read(tmp_path, data)
    assert time.process_time() - start < 3


def test_a_column_merged_downwards_takes_no_quadratic_time(tmp_path):
    rows = [[cell("<w:p/>", "<w:vMerge/>"), cell("40 ms")]] * 1000
    data = word(table([cell("Pike", '<w:vMerge w:val="restart"/>'), cell("TTFT")], *rows))
    start = time.process_time()
    assert read(tmp_path, data).lines[-1] == "| Pike | 40 ms |"
    assert time.process_time() - start < 5


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("310<sup>1</sup> ms", ["310 ms"]),
        ('310 ms<sup><a href="#n">12</a></sup>', ["310 ms"]),
        ("10<sup>3</sup> ms", ["10^3 ms"]),
        ("<span hidden>9 <span>ms</span> or 8 ms</span>310 ms", ["310 ms"]),
        ('<span style="DISPLAY: none">9 ms</span><img hidden>310 ms', ["310 ms"]),
        ("1 ms<p hidden>9 ms<p>It takes 310 ms", ["1 ms", "It takes 310 ms"]),
        ("&# &#z <b>310</b> ms &#x", ["＆# ＆#z 310 ms ＆#x"]),
        ("3\u200b1&shy;0 ms", ["310 ms"]),
        ("<center>Step 12</center><center>34 ms</center>", ["Step 12", "34 ms"]),
        ("<math><mn>2.5</mn><annotation>2.5</annotation></math>×", ["2.5×"]),
        ("<![if x]>310 ms<![odd]>", ["310 ms"]),
    ],
)
@pytest.mark.parametrize("heading", ["", "<h1>Notes</h1>"])
def test_html_is_read_as_it_shows(heading, markup, shown):
    blocks = webpage.read([f"{heading}<p>{markup}</p>"]).blocks
    assert [block.shown for block in blocks[bool(heading) :]] == shown


def test_what_a_page_holds_and_is_not_read_is_named(tmp_path):
    page = b"<script>1</script><p>a\n<div hidden>b</div><img src=x>\n<pre>c</pre><img src=y>"
    assert extract(read(tmp_path, page, "b.html"), load_vocabulary()).unread == [
        "hidden text at line 2",
        "images at line 2 and 1 more place",
        "code at line 3",
    ]


def test_what_markdown_holds_and_is_not_read_is_named(tmp_path):
    text = "# Day\n\n```\nTTFT 80 ms\n```\n![chart](a.png)\n```\nmake\n```\n<!--\n3x\n-->\n"
    (tmp_path / "brief.md").write_text(text)
    assert extract(read_brief(tmp_path / "brief.md"), load_vocabulary()).unread == [
        "code or comments at line 3 and 1 more place",
        "images at line 6",
    ]


def test_tags_that_never_end_take_no_quadratic_time():
    start = time.process_time()
    (part,) = webpage.read(["<p>a", "<a " * 10_000]).unread
    assert "left open at line 2" in part and time.process_time() - start < 3


@pytest.mark.parametrize("form", ["<p>{}</p>\n", "<div><span>{}</span></div>", "{}<br>"])
def test_a_text_whose_lines_were_only_wrapped_in_tags(tmp_path, form):
    address = "https://arxiv.org/abs/3001.00001"
    page = "".join(form.format(html.escape(line)) for line in TEXT.split("\n"))
    page = page.replace(address, f'<a href="{address}">arXiv</a>').replace("47%", "<b>47</b>&#37;")
    assert outcome(tmp_path / "b.html", page.encode()) == outcome(tmp_path / "b.md", TEXT.encode())


def test_an_embedded_image_counts_toward_no_limit_on_text(tmp_path):
    line = f"![chart](data:image/png;base64,{'A' * 4_100_000}) 2× faster"
    assert read(tmp_path, line.encode(), "b.md").lines == [line]


def test_a_pdf_among_the_briefs_is_not_passed_over_in_silence(tmp_path, caplog):
    for name in ("a.md", "b.pdf", "c.doc", "d.png"):
        (tmp_path / name).touch()
    assert find_briefs([tmp_path]) == ([tmp_path / "a.md"], [])
    assert "b.pdf and 1 more like it: not read" in caplog.text


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(data)), chance.randrange(len(data))
        junk = chance.choice(
            [b"", chance.randbytes(2), data[other : other + 40], b"<![", b"&#", b"|"]
        )
        data[at : at + chance.choice([0, 1, 30])] = junk
    return bytes(data)


def shuffled_word(chance):
    """Sound XML, with elements and values that Word would not write."""
    body = "".join(BODIES)
    names = ["w:p", "w:r", "w:t", "w:tc", "w:tr", "w:tbl", "w:rPr", "w:sdt", "w:hyperlink"]
    for _ in range(chance.randint(1, 2)):
        old, new = chance.sample(names, 2)
        for end in ">/ ":
            body = body.replace(old + end, new + end)
    return word(body.replace('"2"', chance.choice(['"2"', '"-1"', '"x"', '"0"'])))


MAKERS = {
    "b.md": lambda chance: damaged(TEXT.encode("gb18030"), chance),
    "b.html": lambda chance: damaged(PAGE.encode("ascii", "xmlcharrefreplace"), chance),
    "typed.html": lambda chance: damaged(
        TEXT.replace("\n", "<sup>1</sup><p>").encode("ascii", "xmlcharrefreplace"), chance
    ),
    "b.docx": lambda chance: damaged(word("".join(BODIES)), chance),
    "odd.docx": shuffled_word,
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_damaged_file_gives_claims_or_one_line(tmp_path, name):
    for seed in range(40):
        try:
            outcome(tmp_path / name, MAKERS[name](random.Random(seed)))
        except InputError as error:
            assert str(error).startswith(str(tmp_path / name)) and "\n" not in str(error)


def test_a_table_of_labels_and_values_has_no_header(tmp_path):
    rows = [("Throughput gain", "52%"), ("Memory saved", "37%")]
    page = "".join(f"<tr><td>{label}<td>{value}" for label, value in rows)
    files = {
        "b.html": f"<table>{page}</table>".encode(),
        "b.docx": word(table(*([cell(label), cell(value)] for label, value in rows))),
    }
    for name, data in files.items():
        numbers = extract(read(tmp_path, data, name), load_vocabulary()).numbers
        assert [number.mention.text for number in numbers] == ["52%", "37%"]


def test_a_header_that_is_marked_as_one_may_be_a_figure(tmp_path):
    bold = [
        cell(f"<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{t}</w:t></w:r></w:p>")
        for t in ("Metric", "70B")
    ]
    files = {
        "b.html": b"<table><tr><th>Metric<th>70B<tr><th>Memory saved<td>37%</table>",
        "b.docx": word(table(bold, [cell("Memory saved"), cell("37%")])),
    }
    for name, data in files.items():
        numbers = extract(read(tmp_path, data, name), load_vocabulary()).numbers
        assert [(number.mention.text, number.column) for number in numbers] == [("37%", ("70B",))]
