"""Opening the desk with a year of briefs stored, beside opening it with one.

    python benchmarks/desk.py [BRIEF LIBRARY]

The year is the brief under 365 dates, with nothing decided. Each time is from asking Chromium for
a page until it has loaded, and the two desks take turns.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from pipeline import EXAMPLES, archive
from playwright.sync_api import sync_playwright

import claimflow
from claimflow.desk.server import running
from claimflow.settings import Settings

ROUNDS = 15


def seconds(tab, address):
    tab.goto("about:blank")
    began = time.perf_counter()
    tab.goto(address)
    return time.perf_counter() - began


def compare(one, year, latest):
    with (
        running(Settings(home=one), 0, "editor") as small,
        running(Settings(home=year), 0, "editor") as large,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.set_default_timeout(0)
        pages = {
            "one brief stored": small,
            "a year stored, the first page": large,
            "a year stored, its latest brief": f"{large}/briefs/{latest}",
        }
        rounds = [[seconds(tab, address) for address in pages.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(pages, medians, strict=True):
        print(f"{name}: {median:.2f} s, {median / medians[0]:.2f}x")


def main(brief, library, scratch):
    options = {"offline": True, "sources": [library]}
    claimflow.verify(brief, home=scratch / "one", **options)
    year = claimflow.verify(archive(brief, scratch / "in", 365), home=scratch / "year", **options)
    latest = year.briefs[-1].id
    del year  # or the garbage collector would walk through it while pages are timed
    compare(scratch / "one", scratch / "year", latest)


if __name__ == "__main__":
    paths = [Path(path) for path in sys.argv[1:]] or [EXAMPLES / "brief.md", EXAMPLES / "sources"]
    with tempfile.TemporaryDirectory() as folder:
        main(*paths, Path(folder))
