import pytest

import claimflow
from tests.support import OFFLINE, cli_here


class Team:
    """A folder of briefs, and the commands as its editor runs them."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def brief(self, day, text, name=None):
        return self.write(name or f"briefs/{day}.md", f"# Brief 2026-12-{day:02}\n\n{text}\n")

    def claims(self, file, **options):
        return claimflow.verify(file, **OFFLINE | options).briefs[0].claims

    def claim(self, file, text, kind="number", **options):
        (found,) = [c for c in self.claims(file, **options) if c.kind == kind and text in c.text]
        return found

    def run(self, *arguments):
        done = cli_here(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def rule(self, claim, status="contradicted", note="The vendor took it back."):
        return self.run("review", claim.id, status, "--note", note, "--author", "editor")


@pytest.fixture
def team(tmp_path, monkeypatch, empty_warehouse):
    (tmp_path / "team").mkdir()
    monkeypatch.chdir(tmp_path / "team")
    return Team(tmp_path / "team")
