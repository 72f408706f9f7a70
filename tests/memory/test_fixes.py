"""`fix` in the JSON, and the diff that git applies."""

import shutil
import subprocess

import pytest

from tests.support import COMMAND, OFFLINE_FLAGS, PAPER, cli_here

BRIEF = f"""# 推理日报 2026-12-14

摘要：Larkspur 把显存占用降低 {{0}}%。

## Larkspur（arXiv {PAPER}）

- Larkspur 将 GPU 显存占用降低 **{{0}}%**。
- 这一行没有换行符，也没有错。"""


def fix_and_apply(name):
    diff = subprocess.run([*COMMAND, "fix", name, *OFFLINE_FLAGS], capture_output=True, check=True)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff.stdout, check=True)


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gb18030", "\r\n"), ("utf-16", "\r\n")],
)
def test_git_applies_the_diff_to_every_mention_and_no_other_byte(team, home, encoding, ending):
    shutil.rmtree(home)
    file = team.folder / "周一 日报.md"
    file.write_bytes(BRIEF.format(26).replace("\n", ending).encode(encoding))
    fix_and_apply(file.name)
    assert file.read_bytes() == BRIEF.format(62).replace("\n", ending).encode(encoding)
    assert not (home / "claimflow.duckdb").exists()


@pytest.mark.parametrize(
    ("noted", "written", "fixed"),
    [
        ("TTFT is 0.6 s", "TTFT is 300ms", "600ms"),
        ("throughput is 6420 tok/s", "throughput is 4,620 tokens/s", "6,420 tokens/s"),
    ],
)
def test_a_fix_is_in_the_briefs_unit_and_spelling(team, noted, written, fixed):
    team.write("notes/inbox/a.md", f"# Pelican\n\nPelican's {noted}.\n")
    file = team.brief(1, f"## Pelican\n\nSource: inbox/a.md\n\nPelican's {written}.")
    assert [c.fix.text for c in team.claims(file, notes=["notes"]) if c.fix] == [fixed]


def test_arithmetic_whose_values_no_source_gives_has_no_fix(team):
    file = team.brief(1, "Pelican cuts TTFT from 400 ms to 100 ms, a reduction of 45%.")
    assert [(c.status, c.fix) for c in team.claims(file) if c.kind == "arithmetic"] == [
        ("contradicted", None)
    ]
    done = cli_here("fix", file, *OFFLINE_FLAGS, "--output", "fixes.diff")
    assert (team.folder / "fixes.diff").read_bytes() == b""
    assert "no certain fix for 1 contradicted claim" in done.stderr


def test_a_claim_that_a_person_accepted_has_no_fix(team):
    file = team.write("a.md", BRIEF.format(26))
    team.rule(team.claim(file, "26%"), "supported")
    assert team.claim(file, "26%").fix is None
