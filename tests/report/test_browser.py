"""The saved report and the desk, in one Chromium."""

import os
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import claimflow
from tests.report.samples import HOSTILE, printed, queued
from tests.support import EXAMPLE, OFFLINE, query, write_brief

pytestmark = pytest.mark.usefixtures("empty_warehouse")

WIDE, PHONE = {"width": 1400, "height": 700}, {"width": 390, "height": 760}
PATIENCE_MS = 60_000


# Not for the session: Playwright runs an event loop in this thread, where Prefect wants none.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        assert not os.environ.get("CI"), "CI must install chromium"
        pytest.skip("chromium is not on the path")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens an address. No page may raise an error, or ask anything of another site."""
    contexts, faults = [], []

    def visit(address, viewport=WIDE, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: faults.append(dialog))
        tab.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        tab.goto(address)
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def example():
    return claimflow.verify(EXAMPLE, **OFFLINE).briefs[0]


def saved(tmp_path):
    printed("report", "--output", tmp_path / "report.html")
    return (tmp_path / "report.html").as_uri()


def words(tab, text):
    return tab.locator(".document:visible").get_by_role("link", name=text, exact=True)


def card(tab):
    return tab.locator(".card:visible")


def test_a_figure_opens_its_evidence_and_back_keeps_the_place(example, visit, tmp_path):
    tab = visit(saved(tmp_path), permissions=["clipboard-read", "clipboard-write"])
    green = "e => getComputedStyle(e).textDecorationColor === 'rgb(23, 117, 58)'"
    texts = ("62%", "Five items", "18%", "40%")
    assert [words(tab, text).evaluate(green) for text in texts] == [True, False, False, False]

    words(tab, "81%").click()
    place = tab.evaluate("scrollY")
    assert place > 0
    expect(card(tab).locator("blockquote:has(cite) mark")).to_have_text("81%")
    expect(card(tab).locator("cite")).to_contain_text("column Cache hit rate")
    expect(card(tab).locator("cite a")).to_have_attribute(
        "href", "https://blog.example.com/pelican-router"
    )
    tab.keyboard.press("j")
    expect(card(tab)).to_contain_text("a 1.8x speedup on summarization")
    expect(words(tab, "1.8 倍")).to_be_in_viewport()
    command = card(tab).locator(".command code").first
    command.click()
    expect(tab.locator("#said")).to_have_text("Copied.")
    printed(*shlex.split(tab.evaluate("navigator.clipboard.readText()"))[1:])
    assert [action for (action,) in queued("action")].count("fix") == 1

    tab.go_back()
    expect(card(tab)).to_contain_text("81%")
    tab.wait_for_function(f"() => scrollY === {place}")


def test_many_briefs_on_a_phone_that_runs_no_script(example, visit, tmp_path):
    claimflow.verify(write_brief(tmp_path / "second.md", saving=26), **OFFLINE)
    tab = visit(saved(tmp_path), PHONE, java_script_enabled=False)
    expect(tab.locator("h1:visible")).to_have_text("2 briefs")
    tab.locator(".row", has_text="brief.md").click()
    expect(tab.locator("h1:visible")).to_have_text(example.title)
    tab.locator(".entry:visible", has_text="C1").click()
    expect(card(tab)).to_be_in_viewport()
    expect(card(tab).locator(".chart")).to_contain_text("vLLM is 1.86× SGLang")
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    card(tab).get_by_label("Close").click()
    expect(card(tab)).to_have_count(0)
    expect(tab.locator("h1:visible")).to_have_text(example.title)


def test_the_keyboard_decides_and_undoes(example, desk, visit):
    before = queued("id")
    decided = "select status, reason, decided_by from verdicts where rule = 'decision'"
    tab = visit(desk)
    tab.keyboard.press("j")
    tab.keyboard.press("n")
    tab.keyboard.type(f"{HOSTILE[:-2]} 数据")
    tab.keyboard.press("Escape")
    tab.keyboard.press("c")
    expect(card(tab).locator(".decision")).to_contain_text(HOSTILE[:-2])
    expect(card(tab).locator(".reason")).to_contain_text("a 1.8x speedup on summarization")
    assert query(decided) == [("contradicted", f"{HOSTILE[:-2]} 数据", "person:editor")]
    expect(tab.locator("a.entry")).to_have_count(len(before) - 1)

    tab.keyboard.press("u")
    expect(tab.locator("a.entry")).to_have_count(len(before))
    assert (query(decided), queued("id")) == ([], before)

    tab.keyboard.press("c")
    expect(card(tab).locator(".decision")).to_be_visible()
    tab.keyboard.press("j")
    expect(card(tab)).to_have_attribute("data-id", before[1][0])


def test_the_mouse_dismisses_resolves_approves_and_cancels(example, desk, visit, tmp_path):
    broken = tmp_path / "坏 #1.md"
    broken.write_bytes(bytes(200))
    claimflow.verify([write_brief(tmp_path / "second.md", saving=26), broken], **OFFLINE)
    tab = visit(desk)
    tab.locator(".unreadable").get_by_role("button", name="Dismiss").click()
    expect(tab.locator(".unreadable")).to_have_count(0)

    tab.locator(".entry", has_text="26%").click()
    card(tab).get_by_role("button", name="Dismiss").click()
    expect(card(tab).locator(".badge")).to_have_text("accepted by a person")
    tab.get_by_role("link", name="All briefs").click()
    tab.locator(".entry", has_text="Measure TTFT").click()

    ((hours,),) = query("select estimated_gpu_hours from jobs")
    expect(card(tab).locator("footer")).to_contain_text(f"about {hours:g} GPU-hours")
    card(tab).get_by_role("button", name="Approve").click()
    expect(tab.locator("#said")).to_contain_text("needs a model")
    card(tab).locator("[data-setting=model]").fill("example/model")
    card(tab).locator("[data-setting=output_tokens]").fill("4000")
    card(tab).get_by_role("button", name="Approve").click()
    expect(tab.locator("#said")).to_contain_text("Approve again to accept that")
    assert query("select state from jobs") == [("proposed",)]
    card(tab).get_by_role("button", name="Approve").click()
    expect(card(tab).locator(".badge")).to_have_text("measurement, approved")
    ((author, dearer),) = query("select approved_by, estimated_gpu_hours from jobs")
    assert (author, dearer > hours) == ("editor", True)
    card(tab).get_by_role("button", name="Cancel").click()
    expect(card(tab)).to_contain_text("cancelled by editor")

    tab.locator(".entry", has_text="C1").click()
    card(tab).get_by_label("Note").fill("Both hold")
    card(tab).get_by_role("button", name="Resolve").click()
    expect(card(tab).locator(".decision")).to_contain_text("Both hold")
    assert query("select label from flags where state = 'resolved'") == [("C1",)]
