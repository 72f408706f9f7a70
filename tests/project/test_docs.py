"""Nothing public goes undocumented."""

import re

import pytest
import typer

from claimflow.cli import app
from claimflow.settings import Settings
from tests.support import ROOT, query

PAGES = {
    path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}
MANUAL = "\n".join(PAGES.values())


def commands(command, name):
    if not hasattr(command, "commands"):
        yield name, command
    for child, sub in getattr(command, "commands", {}).items():
        yield from commands(sub, f"{name} {child}")


COMMANDS = dict(commands(typer.main.get_command(app), "claimflow"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    assert name in MANUAL
    options = [flag for one in COMMANDS[name].params for flag in one.opts if flag.startswith("--")]
    assert [flag for flag in options if flag not in MANUAL] == []


def test_every_setting_is_documented():
    page = PAGES[ROOT / "docs" / "settings.md"]
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


def test_every_view_is_documented_and_every_column_has_a_comment():
    views = dict(query("select view_name, comment from duckdb_views() where not internal"))
    assert {"verdicts", "verdict_history", "papers", "flags", "jobs", "measurements"} <= set(views)
    page = PAGES[ROOT / "docs" / "sql.md"]
    assert [name for name, comment in views.items() if not comment or f"`{name}`" not in page] == []
    bare = query("select table_name, column_name from duckdb_columns() where comment is null")
    assert [column for column in bare if column[0] in views] == []


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target in re.findall(
            r"\]\((?!https?:)([^)#]+)", re.sub(r"(?s)```.*?```|`.*?`", "", text)
        ):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
