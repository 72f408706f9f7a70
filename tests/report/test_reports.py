"""What each form shows, and that a brief's text stays text in all of them."""

import re

import pytest
from lxml import html as parse_html
from markdown_it import MarkdownIt

import claimflow
from claimflow.model import BriefResult, Claim, Evidence, Flag, Grid, Mention, Report
from claimflow.records import Brief
from claimflow.report import markdown, text
from claimflow.report.content import ReportContent
from claimflow.report.document import MarkedBrief
from claimflow.report.escape import terminal
from claimflow.report.phrases import cited, excerpt, marked, readable
from claimflow.warehouse.database import Warehouse
from tests.measure.samples import CONFLICT, verified
from tests.report.samples import HOSTILE, checked, page, printed
from tests.support import EXAMPLE, OFFLINE, PAPER, query
from tests.warehouse.sample import build

pytestmark = pytest.mark.usefixtures("empty_warehouse")


def claim(line, words, grade, kind="number", **fields):
    start = line.index(words)
    mention = Mention(line=1, start=start, end=start + len(words), text=words)
    defaults = {"status": "supported", "rule": "test", "reason": words, "sentence": line}
    return Claim(
        id=f"{kind}{start}", kind=kind, text=words, mentions=[mention], grade=grade,
        **(defaults | fields),
    )  # fmt: skip


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_every_summary_counts_apart_and_in_plain_words(form):
    (brief,) = claimflow.verify(EXAMPLE, **OFFLINE).briefs
    shown = printed("report", "--format", form)
    if form == "html":
        shown = parse_html.fromstring(shown).xpath("//main")[0].text_content()
    figures = sum(c.kind == "number" and c.grade == "confirmed" for c in brief.claims)
    assert re.search(rf"confirmed by a source: (\d+ )?{figures} figures, 2 citations", shown)
    assert re.search(r"agrees only with itself: (2 )?1 calculation, 1 count", shown)
    assert "Not in the part of arXiv 2612.90001 that was read" in shown
    assert not re.search("needs_review|not_found|conflicting_measurements", shown)


def test_every_claim_has_a_card_that_the_text_leads_to():
    (brief,) = claimflow.verify(EXAMPLE, **OFFLINE).briefs
    tree = page()
    targets = set(tree.xpath("//@id"))
    assert {link[1:] for link in tree.xpath("//a[starts-with(@href, '#')]/@href")} <= targets
    opened = set(tree.xpath("//*[@class='document']//a/@href"))
    beside = {href for card in opened for href in tree.xpath(f"//*[@id='{card[1:]}']//@href")}
    assert {f"#{brief.id}-{one.id}" for one in (*brief.claims, *brief.flags)} <= opened | beside


def test_a_report_on_one_brief_holds_nothing_of_another(tmp_path):
    verified(tmp_path, CONFLICT.format(label="C7"))
    other = checked(tmp_path / "other" / "a.md", "# Notes\n\nNothing today.\n")
    assert not re.search(
        "Northbench|C7|Measure", page(other.path).xpath("//main")[0].text_content()
    )


def test_conflicting_figures_are_a_chart_with_its_point(tmp_path):
    verified(tmp_path, CONFLICT.format(label="C1").replace("130 ms", "0.14 s"))
    (chart,) = page().find_class("chart")
    widths = [float(re.search("[0-9.]+", style)[0]) for style in chart.xpath(".//i/@style")]
    assert widths == [round(100 * value / 140, 1) for value in (70, 140, 55, 58)]
    assert chart.xpath(".//b/text()") == ["vLLM is 2.00× SGLang", "vLLM is 1.05× SGLang"]
    card = chart.getparent().text_content()
    assert card.count("not stated") == 1
    assert "Neither says whether prefix caching was on" in card


def test_a_measurement_comes_with_its_question_and_conditions(home):
    build(home)
    ((job, question),) = query("select job_id, question from jobs where state = 'done'")
    with Warehouse(home).write() as con:
        con.execute("update figure_records set low = 3, high = 5")
    (card,) = page("/briefs/engines.md").xpath(f"//*[@data-id='{job}']")
    terms = dict(zip(card.xpath("dl/dt/text()"), card.xpath("dl/dd/text()"), strict=True))
    assert (terms["engine"], terms["device"], terms["hardware"]) == ("llama.cpp", "cpu", "CPU")
    assert question in card.text_content()
    assert "random weights" in card.text_content()
    assert card.xpath(".//u/@style") == ["left:60.0%;right:0.0%"]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.md", "- It **saves** 35% &amp; more, [says this](https://a.example/x)."),
        ("a.html", "<ul><li>It <b>saves</b> 35% &amp; more, <a href='x'>says this</a>.</li></ul>"),
    ],
)
def test_marks_keep_their_words_when_markup_goes(path, line):
    sentence = line[line.index("It") : line.index(" more")]
    claims = [
        claim(line, "35%", "consistent", "consistency"),
        claim(line, sentence, "wrong", "statement"),
        claim(line, "35%", "unchecked"),
    ]
    (part,) = MarkedBrief.of(Brief(path=path, digest="", lines=[line]), claims).parts
    assert (part.shape, part.text) == ("entry", "It saves 35% & more, says this.")
    runs = {run.text: run for run in part.cells[0]}
    assert runs["saves"].strong
    assert [one.kind for one in runs["35%"].claims] == ["number", "consistency", "statement"]
    assert runs["35%"].within == "wrong"
    assert "".join(run.text for run in part.cells[0] if run.claims) == "It saves 35% &"


def test_code_is_shown_as_not_read_and_a_table_as_a_table():
    lines = ["# T", "", "```", "rate = 5", "```", "", "| a | b |", "|---|---|", "| x | 1 |"]
    parts = MarkedBrief.of(Brief(path="a.md", digest="", lines=lines), []).parts
    assert [part.shape for part in parts] == ["heading", "unread", "header", "row"]
    assert "rate = 5" in parts[1].text


def test_hostile_text_stays_text_in_markdown_and_on_a_terminal():
    nasty = f"{HOSTILE} ![x](http://a.example/x) | **b** www.example.com \x1b[2J"
    evidence = [Evidence(source="javascript:alert(1)", locator=nasty, quote=nasty)]
    words = dict.fromkeys(("label", "title", "finding", "next_step"), nasty)
    grid = Grid(columns=[nasty], rows=[[nasty]])
    found = claim(nasty, nasty, "wrong", evidence=evidence, notes=[nasty])
    brief = BriefResult(
        id="b",
        path="<img src=x>.md",
        title=nasty,
        date=None,
        claims=[found.model_copy(update={"finding": found})],
        flags=[Flag(id="f", line=1, kind="other", evidence=evidence, table=grid, **words)],
    )
    edition = ReportContent(Report(briefs=[brief]))
    tree = parse_html.fromstring(MarkdownIt().enable("table").render(markdown.render(edition)))
    assert not tree.xpath("//script | //img | //a")
    assert "![x](http://a.example/x) | **b**" in tree.text_content()
    assert {"http://a.example/x", "www.example.com"} < set(tree.xpath("//code/text()"))
    assert len(tree.xpath("//td")) == 1
    assert not {"\x1b", "\x9b"} & set(text.render(edition))


def test_hostile_text_stays_text_on_the_page(tmp_path):
    nasty = HOSTILE.replace("<", "&lt;")
    item = f"## Larkspur (arXiv {PAPER})\n\n{nasty} reduces GPU memory usage by 26%.\n"
    doubt = f"## Doubts\n\n- C1: {nasty} [a](javascript:alert(1)) has one source. Risk: low.\n"
    brief = checked(
        tmp_path / "<img src=x>.md", f"# {nasty}\n\n{item}\n{doubt}\n```\n{HOSTILE}\n```"
    )
    printed("review", brief.flags[0].id, "resolved", "--note", HOSTILE, "--author", HOSTILE)
    (main,) = page().xpath("//main")
    assert not main.xpath(".//script | .//img | .//*[@onerror]")
    assert all(href.startswith(("#", "https://arxiv.org/")) for href in main.xpath(".//@href"))
    assert main.text_content().count("<script>alert(1)</script> {{ 7 * 7 }}") > 4


def test_tex_is_shown_as_it_reads_and_prices_are_left_alone():
    assert readable(r"\textbf{39}$\times$ and $\sim$26.6\%") == "39× and ~26.6%"
    assert readable("from $3 to $5") == "from $3 to $5"
    evidence = Evidence(source="", locator="", quote=r"by $2.4\times$ more", marks=((4, 13),))
    assert marked(evidence) == ["by ", "2.4×", " more"]


@pytest.mark.parametrize("quote", ["costs $0.40/$2.60 per M", "from $5-$10"])
def test_two_prices_are_no_formula(quote):
    assert readable(quote + r", $2\times$ less") == quote + ", 2× less"
    marks = tuple(number.span() for number in re.finditer(r"[\d.]+", quote))
    assert "".join(marked(Evidence(source="", locator="", quote=quote, marks=marks))) == quote


def test_a_figure_is_not_marked_inside_a_longer_one():
    sentence, mention = (
        "It falls from 1,200 ms to 200 ms.",
        Mention(line=1, start=26, end=32, text="200 ms"),
    )
    claim = Claim(
        id="a",
        kind="number",
        text="200 ms",
        mentions=[mention],
        sentence=sentence,
        status="unsourced",
        rule="",
        reason="",
    )
    assert excerpt(claim)[0].rstrip() == "It falls from 1,200 ms to"


def test_of_two_equal_figures_the_claims_own_is_marked():
    line = "It is 3.1x faster on code and 3.1x faster on prose."
    first = claim(line, "3.1x", None)
    at = Mention(line=1, start=30, end=34, text="3.1x")
    second = first.model_copy(update={"mentions": [at]})
    assert excerpt(first, [first, second])[0] == "It is "
    assert excerpt(second, [first, second])[0] == "It is 3.1x faster on code and "


def test_a_long_quote_is_cut_around_its_figure():
    quote = "It has many parts, " * 30 + "and saves 41% of memory."
    marks = [(quote.index("41%"), quote.index(" of memory"))]
    shown = cited(Evidence(source="arxiv:1", locator="abstract", quote=quote, marks=marks))
    assert shown.startswith("…") and "and saves 41% of memory." in shown


def test_a_files_name_keeps_its_spaces_and_text_loses_its_breaks():
    assert terminal("周报\u3000A  b.md") == "周报\u3000A  b.md"
    assert terminal(" one \r\n\t two\u2028three\n") == "one two three"
