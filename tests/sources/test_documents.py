from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.sources.documents import formats
from claimflow.sources.documents.content import Unreadable
from claimflow.sources.documents.latexml import read_latexml
from claimflow.sources.documents.pdf import reader
from claimflow.sources.documents.pdf.reader import read_pdf
from claimflow.sources.documents.web import read_html, read_markdown
from tests.sources.arxiv_server import latexml
from tests.sources.pdfs import page, pdf, prose, rows, simple_pdf

seeded = settings(derandomize=True, deadline=None)


def cells(table):
    return {cell.text: (" / ".join(cell.row), " / ".join(cell.column)) for cell in table.cells}


def math(shown, tex):
    hidden = f"<annotation-xml><cn>7</cn></annotation-xml><annotation>{tex}</annotation>"
    return f'<math alttext="{tex}"><semantics>{shown}{hidden}</semantics></math>'


def tabular(*lines, caption="Table 2: Latency."):
    body = "".join(f'<tr class="ltx_tr">{line}</tr>' for line in lines)
    return (
        f'<figure class="ltx_table"><table class="ltx_tabular">{body}</table>'
        f'<figcaption class="ltx_caption">{caption}</figcaption></figure>'
    )


def tds(*texts, extra=""):
    return "".join(f"<td {extra}>{text}</td>" for text in texts)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (math("<mn>31.5</mn>", "31.5"), "31.5"),
        ("2.5" + math("<mo>×</mo>", r"\times"), "2.5×"),
        (math("<msup><mn>𝟏𝟎</mn><mn>𝟏𝟐</mn></msup>", "10^{12}"), "10^12"),
        (r'<math alttext="4\times"></math>', "4×"),
        ('41<span class="ltx_note"><sup class="ltx_note_mark">2</sup></span>', "41"),
        ('41<cite class="ltx_cite">[<a>17</a>]</cite>', "41"),
        ("41<sup>2</sup> and 10<sup>6</sup>", "41 and 10^6"),
    ],
)
def test_no_stray_digits(markup, text):
    passage = read_latexml(latexml(f"<p>Gives {markup} here.</p>")).passages[1]
    assert (passage.locator, passage.text) == ("§1 Results", f"Gives {text} here.")


def test_footnotes_are_read_and_references_are_not():
    body = (
        '<p>Fast.<span class="ltx_note"><span class="ltx_note_content">8 cards.</span></span></p>'
        '<section class="ltx_bibliography"><p>Volume 12. <a href="https://b.test">b</a></p></section>'
        '<p><a href="https://code.test/kestrel">Code</a></p>'
    )
    content = read_latexml(latexml(body))
    assert [p.text for p in content.passages] == ["An abstract.", "Fast.", "Code", "8 cards."]
    assert content.links == ["https://code.test/kestrel"]


def test_two_header_rows_spacers_and_a_rowspan_that_is_too_short():
    table = tabular(
        '<td rowspan="2">Kind</td><td rowspan="2">Engine</td><td></td><td colspan="2">Chat</td>',
        tds("", "p50", "p99"),
        '<td rowspan="2">Paged</td>' + tds("Kestrel", "", "1.1", "1.2"),
        tds("Heron", "", "2.1", "2.2"),
        tds("", "Egret", "", "3.1", "3.2"),
    )
    (found,) = read_latexml(latexml(table)).tables
    assert (found.locator, found.caption) == ("Table 2", "Table 2: Latency.")
    assert cells(found)["3.2"] == ("Paged / Egret", "Chat / p99")


def test_sizes_as_headers_and_bands_as_groups():
    table = tabular(
        tds("Engine", "7B", "70B"),
        '<td colspan="3" class="ltx_border_t">Prefill</td>',
        tds("Kestrel", "1.1", "1.2"),
        '<td colspan="3">Decode</td>',
        tds("Kestrel", "2.1", "2.2"),
    )
    assert cells(read_latexml(latexml(table)).tables[0])["2.2"] == ("Decode / Kestrel", "70B")


def test_a_row_that_varies_the_one_above_keeps_its_name():
    rows = (("Model", "Score"), ("Aster", "61.2"), ("+ cache", "63.5"), ("Brindle", "58.1"))
    table = read_latexml(latexml(tabular(*(tds(*row) for row in rows)))).tables[0]
    assert cells(table) == {
        "61.2": ("Aster", "Score"),
        "63.5": ("Aster / + cache", "Score"),
        "58.1": ("Brindle", "Score"),
    }


def test_a_table_of_spans_and_an_equation_that_is_no_table():
    def row(*texts):
        inner = "".join(f"<span class=ltx_td>{text}</span>" for text in texts)
        return f'<span class="ltx_tr">{inner}</span>'

    spans = (
        f'<p><span class="ltx_tabular">{row("Engine", "TTFT")}{row("Kestrel", "1.5")}</span></p>'
    )
    equation = f'<table class="ltx_eqn_table">{f"<tr>{tds(1, 2)}</tr>" * 2}</table>'
    (found,) = read_latexml(latexml(spans + equation)).tables
    assert cells(found) == {"1.5": ("Kestrel", "TTFT")}


def test_a_page_without_its_furniture():
    content = read_html(
        "<nav>Top 10 posts</nav><main><h1>Kestrel</h1><h2>Speed</h2><p>It is <b>3</b>× faster."
        "<span hidden>9</span></p><ul><li>On 2 cards</li></ul><script>x = 5</script></main>"
        "<footer>Since 1999</footer>"
    )
    assert [(p.locator, p.text) for p in content.passages] == [
        ("§Speed", "It is 3× faster."),
        ("§Speed", "On 2 cards"),
    ]


@pytest.mark.parametrize("tag", ["textarea", "script", "STYLE", "iframe", "title", "plaintext"])
@pytest.mark.parametrize("line", ["Type in a <{}> here.", "<{}> is a tag."])
def test_a_tag_that_markdown_never_closes_is_text(tag, line):
    line = line.format(tag)
    content = read_markdown(f"{line}\n\nA `<{tag}>` is **2x**.\n\n<script>x = 5</script>")
    assert [passage.text for passage in content.passages] == [line, f"A <{tag}> is 2x."]


def test_an_end_tag_in_code_closes_nothing():
    content = read_markdown('<iframe width="5" />\n\nA <style> ends at `</style>`.\n\nIt is 2x.')
    assert [p.text for p in content.passages] == ["A <style> ends at </style>.", "It is 2x."]


def test_a_page_that_mentions_a_papers_markup_is_a_page():
    text = "The class ltx_document holds 3 sections."
    assert formats.parse(f"<p>{text}</p>".encode(), "html").passages[0].text == text


def test_a_markdown_table_with_numbers_for_row_names():
    content = read_markdown(
        "---\ntitle: 'Kestrel'\n---\n## Speed\nTable 4: Latency\n\n"
        "| Batch | Input | Kestrel (ms) |\n|-|-|-|\n| 8 | 512 | 1.5 |\n| 8 | 1024 | **2.5** |\n"
    )
    (table,) = content.tables
    assert (content.title, table.locator) == ("Kestrel", "Table 4 in §Speed")
    assert cells(table)["2.5"] == ("Batch = 8 / Input = 1024", "Kestrel (ms)")


def test_a_pdf_with_sections_and_a_borderless_table():
    columns = (72, 200, 250, 320, 370)
    content = read_pdf(
        pdf(
            page(
                (60, 18, [(72, "Kestrel Queues")]),
                (90, 12, [(72, "Abstract")]),
                *prose(110, "We show that paged queues are fast."),
                (140, 12, [(72, "1 Results")]),
                *prose(160, "The queue of each server is much im-", "proved by all of the paging."),
                *prose(210, "Table 1: Latency of each engine in milliseconds."),
                (230, 9, [(224, "Chat"), (344, "Code")]),
                *rows(243, columns, ("Engine", "p50", "p99", "p50", "p99")),
                (247, 72, 400),
                *rows(
                    260,
                    columns,
                    ("Kestrel Small", "11.1", "11.2", "11.3", "11.4"),
                    ("Heron", "22.1", "", "22.3", "22.4"),
                ),
                (320, 12, [(72, "References")]),
                *prose(340, "A book on the subject of queues, volume 12."),
            )
        )
    )
    assert (content.title, content.abstract) == (
        "Kestrel Queues",
        "We show that paged queues are fast.",
    )
    assert [(p.locator, p.text) for p in content.passages[2:]] == [
        ("§1 Results, page 1", "The queue of each server is much improved by all of the paging."),
        ("Table 1 caption", "Table 1: Latency of each engine in milliseconds."),
    ]
    found = cells(content.tables[0])
    assert (found["11.2"], found["22.3"]) == (
        ("Kestrel Small", "Chat / p99"),
        ("Heron", "Code / p50"),
    )


def test_captions_below_stacked_tables():
    def table(y, number):
        body = rows(y, (72, 200), ("Engine", "TTFT"), ("Kestrel", f"{number}.5"), ("Heron", "9.9"))
        return [*body, *prose(y + 48, f"Table {number}: Results of one more run.")]

    tables = read_pdf(pdf(page(*table(100, 1), *table(170, 2)))).tables
    assert [(t.locator, t.cells[0].text) for t in tables] == [
        ("Table 1", "1.5"),
        ("Table 2", "2.5"),
    ]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MAX_PAGES", 0, "over the limit of 0"), ("MAX_SECONDS", 0.001, "takes more than")],
)
def test_limits_on_a_pdf(monkeypatch, limit, value, cause):
    monkeypatch.setattr(reader, limit, value)
    with pytest.raises(Unreadable, match=cause):
        read_pdf(simple_pdf("Some words."))


def test_a_scanned_pdf():
    with pytest.raises(Unreadable, match="no text"):
        read_pdf(pdf(page()))


def test_spans_cannot_blow_a_table_up():
    row = '<tr><td colspan="999999" rowspan="999999">1.5</td><td>2.5</td></tr>'
    assert len(read_html(f"<p>Some 12 words.</p><table>{row * 300}</table>").tables[0].cells) < 1000


def test_tables_within_tables_are_layout():
    outer = "<table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td>"
    inner = "<table><tr><th>Engine</th><th>TTFT</th></tr><tr><td>Kestrel</td><td>1.5</td></tr>"
    (table,) = read_html(outer * 60 + inner).tables
    assert cells(table) == {"1.5": ("Kestrel", "TTFT")}


def test_the_limit_on_text(monkeypatch):
    monkeypatch.setattr(formats, "MAX_CHARACTERS", 20)
    with pytest.raises(Unreadable, match="20 characters"):
        formats.parse(b"<p>Kestrel serves 4,100 tokens/s.</p>", "html")


TAGS = ["table", "tr", "td", "th", "thead", "caption", "figure", "figcaption"]
TAGS += ["p", "h2", "li", "math", "msup", "sup", "pre", "cite", "div"]
SOUP = st.lists(
    st.sampled_from([f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")])
    | st.sampled_from(['<td colspan="²">', '<td rowspan="3">', "1.5", "7B", "|a|\n|-|\n|1|\n"])
    | st.text(max_size=4),
    max_size=40,
).map("".join)


@seeded
@given(SOUP)
def test_any_markup_is_read_or_refused(soup):
    for read in (read_html, read_markdown, lambda body: read_latexml(latexml(body))):
        with suppress(Unreadable):
            assert all(
                passage.text == passage.text.strip() != "" for passage in read(soup).passages
            )


@seeded
@given(st.integers(1, 6), st.integers(1, 6), st.booleans())
def test_every_cell_keeps_its_row_and_column(height, width, marked):
    tag = "th" if marked else "td"
    head = "".join(f"<{tag}>Col{c}</{tag}>" for c in range(width + 1))
    body = [tds(f"Row{r}", *(f"{r}.{c + 1}" for c in range(width))) for r in range(height)]
    table = read_html("<table>" + "".join(f"<tr>{row}</tr>" for row in (head, *body))).tables[0]
    assert cells(table) == {
        f"{r}.{c + 1}": (f"Row{r}", f"Col{c + 1}") for r in range(height) for c in range(width)
    }


WORDS = st.lists(
    st.tuples(
        st.sampled_from(["Table", "1:", "1.5", "Heron", "the", "Abstract", "7B", "x-", "^2", "2"]),
        st.sampled_from([72, 90, 130, 200, 260]),
        st.sampled_from([100, 106, 112, 124, 136, 400]),
        st.sampled_from([7, 10, 14]),
    ),
    min_size=1,
    max_size=40,
)


@settings(seeded, max_examples=300)
@given(WORDS)
def test_words_at_any_places_are_read(placed):
    words = [[text, x, x + 5 * len(text), y, size, size > 10] for text, x, y, size in placed]
    content = reader.read_pages([{"words": words, "rules": [[60, 300, 108]]}])
    assert all(cell.text for table in content.tables for cell in table.cells)


@pytest.mark.parametrize(
    ("table", "text", "place"),
    [
        (
            "|System|TTFT|TTFT|\n|-|-|-|\n||p50|p99|\n|Tern|310|950|\n|Pike|180|420|",
            "420",
            ("Pike", "TTFT / p99"),
        ),
        ("|TTFT|180 ms|\n|-|-|\n|Memory|18 GB|", "180 ms", ("TTFT", "")),
        ("|Metric|70B|\n|-|-|\n|Memory|18 GB|", "18 GB", ("Memory", "70B")),
        ("|System|tok/s (in/out)|\n|-|-|\n|Pike|5800 / 140|", "140", ("Pike", "tok/s (out)")),
        ("|System|TTFT (p50/p99)|\n|-|-|\n|Pike|180/420 ms|", "180 ms", ("Pike", "TTFT (p50)")),
    ],
)
def test_a_markdown_table_is_read_as_it_is_meant(table, text, place):
    assert cells(read_markdown(table).tables[0])[text] == place


@pytest.mark.parametrize("order", [1, -1])
def test_captions_may_stand_above_their_tables_or_below(order):
    table = "|System|8B|\n|-|-|\n|Pike|31|"
    parts = [part for n in (1, 2) for part in [f"Table {n}: Time.", table][::order]]
    tables = read_markdown("\n\n".join(parts)).tables
    assert [one.caption for one in tables] == ["Table 1: Time.", "Table 2: Time."]


def test_tabs_callouts_and_later_top_headings_are_read():
    content = read_html(
        "<main><h1>Pike</h1><p>It is a server.</p><h1>H100</h1>"
        "<div role=tabpanel hidden>It takes 9 ms.</div><aside class=callout>It needs 8 GB.</aside>"
        "<aside>Read more.</aside></main>"
    )
    read = [(one.locator, one.text) for one in content.passages[-2:]]
    assert read == [("§H100", "It takes 9 ms."), ("§H100", "It needs 8 GB.")]


def test_a_pdf_table_keeps_its_header_over_a_page_break():
    columns = (72, 200, 300)
    first = rows(
        700, columns, ("Engine", "TTFT", "TPOT"), ("Tern", "310", "21"), ("Elm", "290", "19")
    )
    rest = rows(60, columns, ("Pike", "180", "14"), ("Fir", "170", "13"))
    content = read_pdf(pdf(page(*prose(100, "We time each of the engines."), *first), page(*rest)))
    assert cells(content.tables[-1])["14"] == ("Pike", "TPOT")
