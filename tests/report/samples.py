"""Briefs for the screens, and ways to look at what is stored of them."""

from lxml import html

import claimflow
from tests.support import OFFLINE, PAPER, cli_here, query

HOSTILE = "<img src=x onerror=alert(1)> <script>alert(1)</script> {{ 7 * 7 }} \x9b"
ONE_WRONG_LINE = (
    f"# Notes 2026-12-14\n\n## Larkspur (arXiv {PAPER})\n\n"
    "Larkspur reduces GPU memory usage by 26%.\n\n"
    "## Summary\n\nLarkspur reduces GPU memory usage by 62%.\n"
)


def checked(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return claimflow.verify(path, **OFFLINE).briefs[0]


def queued(columns="action, text"):
    return query(f"select {columns} from queue")


def printed(*arguments):
    done = cli_here(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def page(*paths):
    return html.fromstring(printed("report", *paths, "--format", "html"))
