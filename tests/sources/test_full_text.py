import hashlib
import shutil

import pytest

from claimflow.records import Paper, Unavailable
from claimflow.sources import store
from claimflow.sources.documents import formats
from tests.sources.arxiv_server import latexml
from tests.sources.pdfs import simple_pdf
from tests.sources.server import Answer, html

ID = "2609.00001"
PAPER = Paper(id=ID, version=1, title="Kestrel Queues", abstract="Fast.")
HTML = latexml("<p>From the page.</p>", title="Kestrel Queues")
PDF = simple_pdf("Kestrel queues, as read from the print.")


def text(document):
    return " ".join(passage.text for passage in document.passages)


def test_html_comes_first_and_its_bytes_are_kept(run, arxiv, home):
    arxiv.add(ID, html=HTML, pdf=PDF)
    document = run().full_text(PAPER)
    assert "From the page." in text(document) and document.source == f"arxiv:{ID}"
    assert document.digest == hashlib.sha256(HTML.encode()).hexdigest()
    assert (home / "documents" / f"{document.digest}.html").read_text() == HTML
    assert run().full_text(PAPER) == run(offline=True).full_text(PAPER) == document
    assert arxiv.paths == [f"/html/{ID}v1"]
    assert "from the print" in text(run().pdf(PAPER))


@pytest.mark.parametrize(
    "answer",
    [
        html("No HTML for this paper", 404),
        html("<html><body>No HTML for this paper</body></html>"),
        html("unavailable", 500),
        html(HTML.partition("</section>")[0]),
        html(latexml("<p>Margins are one inch.</p>", title="Formatting Instructions")),
    ],
    ids=["missing", "stub", "fault", "cut off", "wrong file"],
)
def test_the_pdf_stands_in(run, arxiv, answer):
    arxiv.add(ID, pdf=PDF)
    arxiv.routes[f"/html/{ID}v1"] = answer
    assert "from the print" in text(run().full_text(PAPER))
    asked = len(arxiv.seen)
    assert "from the print" in text(run().full_text(PAPER))
    assert len(arxiv.seen) == asked


def test_cut_off_html_beats_nothing(run, arxiv):
    arxiv.add(ID, html=HTML.partition("</section>")[0])
    document = run().full_text(PAPER)
    assert "From the page." in text(document) and "breaks off" in document.unread[0]


def test_another_paper_is_unavailable_and_is_asked_for_again(run, arxiv):
    paper = PAPER.model_copy(update={"title": "Kestrel Queues for Language Models"})
    arxiv.add(ID, pdf=simple_pdf("Heron caches for language models, and their uses."))
    assert "PDF is another document" in run().full_text(paper).reason
    arxiv.routes[f"/pdf/{ID}v1"] = Answer(simple_pdf(f"{paper.title} are fast."))
    assert "Kestrel" in text(run().full_text(paper))


def test_a_paper_under_a_new_title_is_known_by_its_abstract(run, arxiv):
    abstract = "We page the queues of tiny servers, and halve their latency."
    arxiv.add(ID, html=latexml("<p>Yes.</p>", "Paging Made Small", abstract))
    assert "Yes." in text(run().full_text(PAPER.model_copy(update={"abstract": abstract})))


def test_a_parse_does_not_outlive_its_parser(run, arxiv, monkeypatch, tmp_path):
    arxiv.add(ID, html=HTML)
    run().full_text(PAPER)
    parse = store.parse
    monkeypatch.setattr(
        store, "parse", lambda data, *more: parse(data.replace(b"From", b"Off"), *more)
    )
    assert "From the page." in text(run().full_text(PAPER))
    stamp_a_package(monkeypatch, tmp_path / "later")
    assert "Off the page." in text(run(offline=True).full_text(PAPER))


def stamp_a_package(monkeypatch, folder):
    """Have this folder stand for the package's code, and be looked at anew each time."""
    (folder / "part").mkdir(parents=True)
    monkeypatch.setattr("claimflow.model.__file__", str(folder / "model.py"))
    monkeypatch.setattr(store, "code_stamp", store.code_stamp.__wrapped__)
    monkeypatch.setattr(store, "parsers_stamp", store.parsers_stamp.__wrapped__)


@pytest.mark.parametrize("helper", ["decoding.py", "part/grids.py", "part/units.toml"])
def test_nor_what_its_parser_calls(monkeypatch, tmp_path, helper):
    stamp_a_package(monkeypatch, tmp_path / "package")
    before = store.parsers_stamp()
    (tmp_path / "package" / helper).write_text("# a later release")
    assert store.parsers_stamp() != before


@pytest.mark.parametrize("body", [b"<html>Wait</html>", PDF[:200], b""])
def test_a_failure_is_remembered_for_one_run_only(run, arxiv, body):
    arxiv.routes[f"/pdf/{ID}v1"] = Answer(body)
    sources = run()
    assert all("PDF is damaged" in sources.full_text(PAPER).reason for _ in range(2))
    assert len(arxiv.seen) == 2
    arxiv.add(ID, html=HTML)
    assert "From the page." in text(run().full_text(PAPER))


def test_after_a_403_nothing_more_is_asked(run, arxiv):
    arxiv.routes[f"/html/{ID}v1"] = Answer("", 403)
    assert isinstance(run().full_text(PAPER), Unavailable)
    assert len(arxiv.seen) == 1


def test_the_crawl_delay_is_kept_but_a_blanket_ban_is_not_for_documented_addresses(run, arxiv):
    arxiv.add(ID, html=HTML)
    arxiv.routes["/robots.txt"] = Answer("User-agent: *\nDisallow: /\nCrawl-delay: 0.3")
    assert "From the page." in text(run(arxiv_delay=0.01).full_text(PAPER))
    assert arxiv.seen[1].at - arxiv.seen[0].at >= 0.29


def test_a_damaged_parse_is_rebuilt_from_the_kept_bytes(run, arxiv, home):
    arxiv.add(ID, html=HTML)
    document = run().full_text(PAPER)
    for entry in (home / "cache" / "parsed").iterdir():
        entry.write_text("damaged")
    assert run(offline=True).full_text(PAPER) == document
    shutil.rmtree(home / "cache" / "parsed")
    (home / "documents" / f"{document.digest}.html").write_text("damaged")
    assert run().full_text(PAPER) == document


def test_a_home_that_cannot_be_written(run, arxiv, home):
    arxiv.add(ID, html=HTML)
    home.write_text("in the way")
    assert "From the page." in text(run().full_text(PAPER))


def test_a_saved_file_over_the_limit_is_refused_unread(run, tmp_path, monkeypatch):
    monkeypatch.setitem(formats.MAX_BYTES, "pdf", 100)
    (tmp_path / f"{ID}.pdf").write_bytes(PDF)
    found = run(sources=[tmp_path / f"{ID}.pdf"], offline=True).full_text(PAPER)
    assert f"{ID}.pdf is over the limit" in found.reason
