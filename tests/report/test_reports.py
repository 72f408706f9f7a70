"""What each form shows first, and that a brief's text stays text in all of them."""

import datetime as dt
import os
import shutil

import pytest
from lxml import html as parse_html
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from claimflow.model import BriefResult, Claim, Evidence, Flag, Grid, Mention, Report, Status
from claimflow.records import Brief
from claimflow.report import html, markdown, text
from claimflow.report.phrases import readable
from tests.support import EXAMPLE, OFFLINE_FLAGS, cli

HOSTILE = "<script>alert(1)</script> ![x](http://a.example/x) | **b** \x1b[2J\x9b {{ 7 * 7 }}"


def claim(words, status, line=1, start=0, **fields):
    mention = Mention(line=line, start=start, end=start + len(words), text=words)
    defaults = {"kind": "number", "rule": "test", "reason": f"About {words}.", "sentence": words}
    return Claim(
        id=f"c{line}{start}", text=words, mentions=[mention], status=status, **(defaults | fields)
    )


def report(*claims, flags=(), path="a.md"):
    brief = BriefResult(id="b", path=path, title=path, date=None, claims=claims, flags=flags)
    return Report(briefs=[brief])


def page(found, lines, measurements=()):
    background = html.Background(
        texts={"b": Brief(path="a.md", digest="", lines=lines)},
        flags=found.briefs[0].flags,
        measurements=measurements,
        statuses_by_day={dt.date(2026, 12, 14): {Status.SUPPORTED: 3, Status.CONTRADICTED: 1}},
    )
    return parse_html.fromstring(html.render(found, background))


@pytest.mark.parametrize("render", [text.render, markdown.render])
def test_flips_come_first_then_errors_and_unread_prose_is_only_counted(render):
    shown = render(
        report(
            claim("absent", "not_found", 1),
            claim("wrong", "contradicted", 2),
            claim("turned", "supported", 3, previous_status="contradicted"),
            claim("peak", "supported", 4, notes=["The source says up to."]),
            claim("chatter", "needs_review", 5, kind="statement"),
            claim("dubious", "needs_review", 6, kind="statement", suggestion="contradicted"),
        )
    )
    order = [shown.index(f"About {words}") for words in ("turned", "wrong", "dubious", "absent")]
    assert order == sorted(order)
    assert "The source says up to." in shown
    assert "chatter" not in shown
    assert "1 statement in prose" in shown


def test_a_true_number_takes_the_colour_of_a_false_sentence():
    line = "It saves 35% by magic"
    found = report(
        claim(line, "contradicted", kind="statement"), claim("35%", "supported", start=9)
    )
    tree = page(found, [line])
    assert tree.xpath("//ol//a[text()='35%']/@class") == ["contradicted true"]
    assert (
        "The sentence around it is contradicted"
        in tree.get_element_by_id("claim-c19").text_content()
    )


def test_measurements_are_plotted_with_their_intervals():
    row = {"job": "j", "metric": "ttft", "unit": "ms"}
    rows = [
        row | {"arm": "on", "value": 20.0, "low": 10.0, "high": 30.0},
        row | {"arm": "off", "value": 100.0, "low": None, "high": None},
    ]
    tree = page(report(), [""], rows)
    assert tree.xpath("//circle/@cx") == ["20.0%", "100.0%"]
    assert tree.xpath("//line[not(@class)]/@x2")[0] == "30.0%"


def test_hostile_text_stays_text():
    evidence = [Evidence(source="javascript:alert(1)", locator=HOSTILE, quote=HOSTILE)]
    words = dict.fromkeys(("label", "title", "finding", "next_step"), HOSTILE)
    grid = Grid(columns=[HOSTILE], rows=[[HOSTILE]])
    found = report(
        claim(HOSTILE, "contradicted", evidence=evidence, notes=[HOSTILE]),
        flags=[Flag(id="f", line=1, kind="other", evidence=evidence, table=grid, **words)],
        path="<img src=x>.md",
    )
    rendered = MarkdownIt().enable("table").render(markdown.render(found))
    for tree in (page(found, [HOSTILE]), parse_html.fromstring(rendered)):
        assert not tree.xpath("//script | //img | //a[not(starts-with(@href, '#'))]")
        assert "<script>alert(1)</script> ![x](http://a.example/x) | **b**" in tree.text_content()
        assert len(tree.xpath("//td")) == 1
    assert not {"\x1b", "\x9b"} & set(text.render(found))


def test_the_page_in_a_browser(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        assert not os.environ.get("CI"), "CI must install chromium"
        pytest.skip("chromium is not on the path")
    path = tmp_path / "report.html"
    assert (
        cli("verify", EXAMPLE, *OFFLINE_FLAGS, "--format", "html", "--output", path).returncode == 0
    )
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        requested = []
        tab.on("request", lambda request: requested.append(request.url))
        tab.set_viewport_size({"width": 400, "height": 800})
        tab.goto(path.as_uri())
        assert requested == [path.as_uri()]
        assert tab.locator("h2").first.inner_text() == "Retract or fix"
        assert tab.locator("#fix .card").count() == 2
        assert tab.locator("#flags table").is_visible()
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

        folded = tab.locator(".brief a.supported").first
        card = tab.locator(folded.get_attribute("href"))
        assert not card.is_visible()
        folded.click()
        assert card.is_visible()


def test_tex_is_shown_as_it_reads_and_prices_are_left_alone():
    assert readable(r"\textbf{39}$\times$ and $\sim$26.6\%") == "39× and ~26.6%"
    assert readable("from $3 to $5") == "from $3 to $5"
