import datetime as dt
import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.errors import InputError
from claimflow.identifiers import page_key
from claimflow.records import Paper, Unavailable
from claimflow.settings import load_settings
from claimflow.sources import library_stamp, record_file
from claimflow.sources.records import read_fields, to_paper
from tests.sources.arxiv_server import latexml

ID = "2609.00001"
RECORD = {"id": ID, "title": "Kestrel: Paged Queues for Tiny Servers", "abstract": "Fast."}


@pytest.fixture
def library(tmp_path):
    def write(*records, encoding="utf-8", name="records.jsonl"):
        lines = (r if isinstance(r, str) else json.dumps(r, ensure_ascii=False) for r in records)
        path = tmp_path / "my 资料" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes("\r\n".join(lines).encode(encoding))
        return path

    return write


def test_the_library_is_read_before_the_network(run, arxiv, library):
    found = run(sources=[library(RECORD)]).papers([ID, ID + "v3"])
    assert {(paper.abstract, paper.version) for paper in found.values()} == {("Fast.", None)}
    assert arxiv.seen == []


def test_a_paper_newer_than_the_library_is_unavailable_offline(run, library):
    found = run(sources=[library(RECORD)], offline=True).papers(["2610.00001"])
    assert isinstance(found["2610.00001"], Unavailable)


def test_versions(run, library):
    later = RECORD | {"version": 2, "abstract": "Slow.", "comment": "This paper is withdrawn"}
    sources = run(sources=[library(later, RECORD | {"version": "v1"})], offline=True)
    bare, first, third = sources.papers([ID, ID + "v1", ID + "v3"]).values()
    assert (bare.abstract, first.abstract, first.withdrawn) == ("Slow.", "Fast.", later["comment"])
    assert sources.latest([first, bare]) == {ID: bare}
    assert f"only {ID}v2" in third.reason


def test_the_kaggle_snapshot(run, library):
    record = RECORD | {
        "abstract": "  Wrapped\nlines.\n",
        "authors": "Example Lab and Sample Lab",
        "authors_parsed": [["Lab", "Example", ""], ["Lab", "Sample", ""]],
        "categories": "cs.DC cs.LG",
        "comments": "9 pages",
        "versions": [
            {"version": "v1", "created": "Tue, 1 Sep 2026 19:18:42 GMT"},
            {"version": "v2", "created": "Thu, 3 Sep 2026 10:00:00 GMT"},
        ],
    }
    paper = run(sources=[library(record, name="snapshot.json").parent]).papers([ID])[ID]
    assert (paper.version, paper.abstract, paper.comment) == (2, "Wrapped lines.", "9 pages")
    assert (paper.authors, paper.categories) == (["Example Lab", "Sample Lab"], ["cs.DC", "cs.LG"])
    assert (paper.published, paper.updated) == (dt.date(2026, 9, 1), dt.date(2026, 9, 3))


@pytest.mark.parametrize("day", ["2026-09-01T08:00:00Z", "2026/9/1", "20260901", "2026年9月1日"])
def test_a_date_with_the_year_first(day):
    fields = read_fields(json.dumps(RECORD | {"published": day}).encode())
    assert to_paper(fields).published == dt.date(2026, 9, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
def test_encodings(run, library, encoding):
    abstract = "我们提出一种新的调度方法，在相同的硬件上把吞吐量提高了两倍。"
    path = library(
        RECORD, "", RECORD | {"id": "2609.00002", "abstract": abstract}, encoding=encoding
    )
    for _ in ("indexing", "indexed"):
        assert run(sources=[path]).papers(["2609.00002"])["2609.00002"].abstract == abstract


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([RECORD | {"id": "2609.00002"}, RECORD | {"version": 1}]),
        json.dumps([RECORD | {"version": 1}], indent=2),
        json.dumps(RECORD | {"id": "2609.00002"}) + "\r" + json.dumps(RECORD | {"version": 1}),
        json.dumps(RECORD | {"version": 1.0}),
    ],
    ids=["array", "indented array", "CR", "version as a float"],
)
def test_records_as_other_tools_export_them(run, library, text):
    folder = library(text, name="records.json").parent
    assert run(sources=[folder], offline=True).papers([ID])[ID].version == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "2609.0', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ({"id": 2609.00002, "title": "T", "abstract": "A"}, '"id" as text'),
        ({"id": ID, "title": "T"}, '"abstract" as text'),
        (RECORD | {"version": "new"}, '"version" must'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named(run, library, line, cause):
    with pytest.raises(InputError, match=f"records.jsonl:2: .*{cause}"):
        run(sources=[library(RECORD, line)])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("records.jsonl", "", "holds no records"),
        ("records.json", "[]", "holds no records"),
        ("records.json", '[{"id": ', "not a valid JSON array"),
        ("notes.pdf", "%PDF-", "named by its arXiv id"),
        ("sources.toml", "[pages", "not valid TOML"),
        ("sources.toml", "pages = 1", "must be a table"),
        ("sources.toml", '[pages]\n"a.md" = "https://a.invalid"', "under \\[pages\\]"),
        ("sources.toml", '[pages]\n"https://a.invalid" = "gone.md"', "'gone.md' does not exist"),
    ],
)
def test_a_file_that_is_no_library(run, library, name, text, cause):
    with pytest.raises(InputError, match=cause):
        run(sources=[library(text, name=name)])


def test_addresses_share_a_key_only_if_they_are_one_page():
    ends = ["", "?123", "?456", "#/post/1", "#/post/2", "#!post/3", "?q=%D6%D0", "?q=%B9%FA"]
    assert len({page_key(f"https://a.invalid/{end}") for end in ends}) == len(ends)
    ends = ["", "?ref=feed", "#results", "#/"]
    assert len({page_key(f"https://a.invalid/{end}") for end in ends}) == 1


def test_a_missing_library(run, tmp_path):
    with pytest.raises(InputError, match="no such source library"):
        run(sources=[tmp_path / "gone"])


def test_a_folder_may_hold_other_files(run, library):
    library({"case": 1}, name="cases.jsonl")
    assert isinstance(run(sources=[library(RECORD).parent]).papers([ID])[ID], Paper)


def test_the_index_is_reused_until_the_file_changes_or_it_is_damaged(
    run, library, home, monkeypatch
):
    scans = []
    scan = record_file.RecordFile._scan
    monkeypatch.setattr(record_file.RecordFile, "_scan", lambda f: scans.append(1) or scan(f))

    def abstract():
        return run(sources=[path]).papers([ID])[ID].abstract

    path = library(RECORD)
    stamp = library_stamp(load_settings(sources=[path]))
    assert (abstract(), abstract(), len(scans)) == ("Fast.", "Fast.", 1)
    library(RECORD | {"abstract": "Faster."})
    assert library_stamp(load_settings(sources=[path])) != stamp
    assert (abstract(), len(scans)) == ("Faster.", 2)
    for entry in (home / "cache" / "library").iterdir():
        entry.write_bytes(entry.read_bytes()[:-3])
    assert (abstract(), len(scans)) == ("Faster.", 3)
    shutil.rmtree(home / "cache")
    (home / "cache").write_text("in the way")
    assert abstract() == "Faster."


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("KESTREL — paged queues for tiny servers.", ID),
        ("Kestrel: Paged Queus for Tiny Servers", ID),
        ("Paged Queues for Tiny Servers", ID),
        ("Kestrel: Paged Queues for…", ID),
        ("Kestrel", ID),
        ("Kestrel 2: Paged Queues for Tiny Servers", None),
        ("Kestrels: Paged Queues for Tiny Servers", None),
        ("Paged Queues", None),
        ("Heron", None),
        ("", None),
    ],
)
def test_titles(run, library, title, found):
    twins = [RECORD | {"id": f"2609.0000{n}", "title": f"Heron: Part {n}"} for n in (2, 3)]
    paper = run(sources=[library(RECORD, *twins)], offline=True).find_titles([title])[title]
    assert getattr(paper, "id", None) == found


@pytest.mark.parametrize(("name", "key"), [(ID, ID + "v2"), ("hep-th_9901999v2", "hep-th/9901999")])
def test_a_saved_paper_is_a_record_and_a_full_text(run, library, name, key):
    path = library(latexml("<p>Uses 12 GB.</p>", "Kestrel", "Fast."), name=f"{name}.html")
    sources = run(sources=[path], offline=True)
    paper = sources.papers([key])[key]
    assert (paper.title, paper.abstract) == ("Kestrel", "Fast.")
    assert sources.full_text(paper).passages[-1].text == "Uses 12 GB."


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["version", "created"]), inner),
    max_leaves=6,
)
FIELDS = ["version", "versions", "authors", "authors_parsed", "categories", "published", "title"]


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(FIELDS), VALUES))
def test_a_line_is_refused_or_gives_a_paper(fields):
    read = None
    with suppress(ValueError):
        read = read_fields(json.dumps(RECORD | fields).encode())
    assert read is None or to_paper(read).id == ID


def test_a_saved_papers_version_is_read_from_anywhere_in_its_name(run, library):
    for version, text in enumerate(("Uses 12 GB.", "Uses 9 GB."), 1):
        path = library(latexml(f"<p>{text}</p>", "Kestrel"), name=f"{ID}v{version} Kestrel.html")
    sources = run(sources=[path.parent], offline=True)
    paper = sources.papers([ID + "v1"])[ID + "v1"]
    assert (paper.version, sources.full_text(paper).passages[-1].text) == (1, "Uses 12 GB.")


def test_a_page_about_a_paper_is_not_the_paper(run, library):
    page = library("<h1>My notes</h1><p>It is fast.</p>", name=f"notes-on-{ID}.html")
    library(f'"https://blog.example/notes" = "{page.name}"', name="sources.toml")
    assert isinstance(run(sources=[page.parent], offline=True).papers([ID])[ID], Unavailable)


def test_a_faulty_first_line_does_not_hide_a_file_of_records(run, library):
    library(RECORD, name="good.jsonl")
    path = library({"id": "2609.00002", "title": "Tern"}, RECORD)
    with pytest.raises(InputError, match=r'records.jsonl:1: the record needs "abstract"'):
        run(sources=[path.parent], offline=True).papers([ID])


def test_a_linked_folder_is_read_once(run, library, tmp_path):
    folder, shelf = library(RECORD).parent, tmp_path / "shelf"
    shelf.mkdir()
    (shelf / "linked").symlink_to(folder)
    (folder / "back").symlink_to(shelf)
    assert run(sources=[shelf], offline=True).papers([ID])[ID].abstract == "Fast."


def test_other_json_in_a_folder_is_passed_over(run, library):
    library(
        '{"items": [', {"id": "1", "title": "A post", "summary": "Text"}, "]}", name="feed.json"
    )
    library({"run": 1}, {"title": "A page", "summary": "Text"}, name="log.jsonl")
    assert run(sources=[library(RECORD).parent], offline=True).papers([ID])[ID].abstract == "Fast."
