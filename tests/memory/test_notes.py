"""Local notes as sources."""

import os

import pytest

from tests.support import PAPER, cli_here, query

NOTE = "# Pelican\n\n- Median TTFT: 600 ms.\n"


def citing(team, path, text="Pelican's median TTFT is 600 ms."):
    return team.brief(1, f"## Pelican\n\nSource: {path}\n\n{text}")


@pytest.mark.parametrize("cited", ["inbox/a.md", "`notes/inbox/a.md`", "[note](inbox/a.md)"])
def test_a_figure_that_only_a_note_confirms_is_shown_as_such(team, cited):
    team.write("notes/inbox/a.md", NOTE)
    claim = team.claim(citing(team, cited), "600", notes=["notes"])
    assert (claim.status, claim.grade, claim.source) == ("supported", "noted", "note:inbox/a.md")


def test_an_edited_note_has_the_brief_checked_again(team):
    note, file = team.write("notes/inbox/a.md", NOTE), citing(team, "inbox/a.md")
    team.claims(file, notes=["notes"])
    note.write_text(NOTE.replace("600", "300"), encoding="utf-8")
    claim = team.claim(file, "600", notes=["notes"])
    assert (claim.status, claim.fix.text) == ("contradicted", "300 ms")
    assert (claim.evidence[0].locator, claim.evidence[0].quote) == (
        "line 3",
        "Median TTFT: 300 ms.",
    )


@pytest.mark.parametrize(
    ("noted", "step"), [(26, "changed in that note"), (62, "changed from note to brief")]
)
def test_the_note_is_followed_to_its_paper(team, noted, step):
    text = "Larkspur reduces GPU memory usage by {}%."
    team.write("notes/cards/l.md", f"# Larkspur (arXiv {PAPER})\n\n{text.format(noted)}\n")
    file = team.brief(1, f"## Larkspur\n\nSource: cards/l.md\n\n{text.format(26)}")
    claim = team.claim(file, "26%", notes=["notes"])
    assert claim.status == "contradicted"
    assert step in claim.reason
    assert {e.source for e in claim.evidence} == {f"arxiv:{PAPER}", "note:cards/l.md"}


@pytest.mark.parametrize("way", ["missing", "dots", "absolute", "file link", "folder link"])
def test_a_path_never_leaves_the_folders_and_is_named(team, way):
    secret = team.write("private/a.md", NOTE)
    team.write("notes/inbox/other.md", "# Other\n")
    os.symlink(secret, "notes/inbox/link.md")
    os.symlink(secret.parent, "notes/linked")
    paths = {"missing": "inbox/a.md", "dots": "../private/a.md", "absolute": str(secret)}
    cited = (paths | {"file link": "inbox/link.md", "folder link": "linked/a.md"})[way]
    claims = team.claims(citing(team, cited), notes=["notes"])
    assert [(c.text, c.status, c.evidence) for c in claims] == [
        (cited, "not_found", []),
        ("600 ms", "unsourced", []),
    ]
    assert all(cited in claim.reason for claim in claims)


def test_notes_that_are_no_folder_are_refused(team):
    done = cli_here("verify", citing(team, "a.md"), "--offline", "--notes", "nowhere")
    assert (done.returncode, "nowhere: the notes are not a folder" in done.stderr) == (2, True)


def test_a_note_that_gives_the_papers_value_too_means_another_thing_by_its_own(team):
    note = (
        "The abstract has 62% less GPU memory.\n\nIn the appendix, 8K prompts use 41% less memory."
    )
    team.write("notes/cards/l.md", f"# Larkspur (arXiv {PAPER})\n\n{note}\n")
    text = "On 8K prompts, Larkspur reduces GPU memory usage by 41%."
    claim = team.claim(citing(team, "cards/l.md", text), "41%", notes=["notes"])
    assert (claim.status, claim.grade) == ("supported", "noted")


def test_a_recheck_without_the_notes_keeps_what_they_showed(team):
    note = team.write("notes/inbox/a.md", NOTE.replace("600", "300"))
    text = "Pelican's median TTFT is 600 ms.\n\n## Doubts\n\n- C1: Heron has a single source."
    team.claims(citing(team, "inbox/a.md", text), notes=["notes"])
    status = "select status from verdicts where kind = 'number'"
    assert "for want of --notes" in cli_here("recheck", "--offline").stderr
    assert query(status) == [("contradicted",)]
    note.write_text(NOTE, encoding="utf-8")
    team.run("recheck", "--offline", "--notes", "notes")
    assert query(status) == [("supported",)]
