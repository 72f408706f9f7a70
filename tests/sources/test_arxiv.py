from concurrent.futures import ThreadPoolExecutor

import pytest

from claimflow.records import Absent, Paper, Unavailable
from claimflow.sources.paper_versions import withdrawal_notice
from tests.sources.arxiv_server import Entry, error_feed, feed
from tests.sources.server import Answer

ID = "2609.00001"
ENTRY = Entry(ID, 1, "Kestrel", "It keeps 95.25% accuracy.").xml()
FAULTS = {
    "429": Answer("Rate exceeded.", 429),
    "503": Answer("", 503),
    "500": Answer("", 500),
    "406": Answer("", 406),
    "403": Answer("", 403),
    "404": Answer("", 404),
    "400": Answer(error_feed("something"), 400),
    "plain text": Answer("Rate exceeded."),
    "empty body": Answer(""),
    "a web page": Answer("<html><body>Maintenance</body></html>"),
    "error entry": Answer(error_feed("something")),
    "cut off": Answer(feed(ENTRY).partition("5.25")[0]),
    "counted but missing": Answer(feed(total=1)),
    "no dates": Answer(feed(ENTRY.replace("published", "x"))),
    "bad date": Answer(feed(ENTRY.replace("2026-09-01", "soon"))),
    "hanging": Answer(feed(ENTRY), stall=1),
}


def one(sources, key, **options):
    return sources.papers([key], **options)[key]


def test_a_record_is_read_once(run, arxiv):
    arxiv.add(ID, "Kestrel", "Twice as\n  fast.", comment="9 pages")
    paper = one(run(), ID)
    assert (paper.title, paper.abstract, paper.version) == ("Kestrel", "Twice as fast.", 1)
    assert one(run(), ID) == one(run(), ID + "v1") == paper
    assert len(arxiv.queries) == 1


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_unavailable_and_the_next_run_tries_again(run, arxiv, fault):
    arxiv.add(ID)
    arxiv.outage = fault
    sources = run(http_timeout=0.3)
    assert isinstance(one(sources, ID), Unavailable)
    asked = len(arxiv.queries)
    assert isinstance(one(sources, ID), Unavailable)
    assert len(arxiv.queries) == asked <= 3
    arxiv.outage = None
    assert isinstance(one(run(), ID), Paper)


def test_a_ban_is_not_prolonged_by_retries_or_by_other_runs(run, arxiv):
    arxiv.outage = FAULTS["406"]
    for _ in range(2):
        assert "406" in one(run(arxiv_delay=0.01), ID).reason
    assert len(arxiv.queries) == 1


def test_one_empty_feed_is_not_absence(run, arxiv):
    arxiv.add(ID)
    arxiv.faults.append(Answer(feed()))
    assert isinstance(one(run(), ID), Paper)


def test_an_empty_feed_and_then_an_outage_is_not_absence(run, arxiv):
    arxiv.faults.append(Answer(feed()))
    arxiv.outage = FAULTS["500"]
    assert isinstance(one(run(), ID), Unavailable)


def test_absence_is_confirmed_and_never_claimed_offline(run, arxiv):
    assert isinstance(one(run(), ID), Absent)
    assert isinstance(one(run(), ID), Absent)
    assert len(arxiv.queries) == 2
    assert isinstance(one(run(offline=True), ID), Unavailable)


def test_a_stub_entry_of_the_old_backend_is_a_missing_paper(run, arxiv):
    arxiv.outage = Answer(feed('<entry><category term=""/></entry>', ENTRY))
    found = run().papers([ID, "2609.00002"])
    assert [type(paper) for paper in found.values()] == [Paper, Absent]
    assert {query["start"] for query in arxiv.queries} == {"0"}


def test_a_placeholder_is_never_sent(run, arxiv):
    arxiv.add(ID)
    arxiv.add("quant-ph/0201999")
    found = run().papers(["2609.xxxxx", ID, "quant-ph/0201999v1"])
    assert [type(paper) for paper in found.values()] == [Unavailable, Paper, Paper]
    assert [query["id_list"] for query in arxiv.queries] == [f"{ID},quant-ph/0201999"]


def test_an_id_that_arxiv_rejects_does_not_fail_its_batch(run, arxiv):
    arxiv.add(ID)
    arxiv.faults.append(Answer(error_feed("2609.00002"), 400))
    found = run().papers([ID, "2609.00002"])
    assert [type(paper) for paper in found.values()] == [Paper, Unavailable]


def test_a_hundred_ids_a_request_whoever_asks_again(run, arxiv):
    keys = [arxiv.add(f"2609.{n:05}", f"Title {n}").id for n in range(1, 251)]
    sources = run()
    with ThreadPoolExecutor(4) as pool:
        found, *_ = pool.map(sources.papers, [keys] * 4)
    assert run().papers(keys) == found
    assert [paper.title for paper in found.values()] == [f"Title {n}" for n in range(1, 251)]
    assert [query["id_list"].count(",") + 1 for query in arxiv.queries] == [100, 100, 50]


def test_versions_are_matched_in_a_shuffled_reply_with_repeats(run, arxiv):
    first, second = (Entry(ID, n, "Kestrel", f"Text {n}.").xml() for n in (1, 2))
    arxiv.outage = Answer(feed(first, second, first))
    found = run().papers([ID + "v2", ID + "v1", ID])
    assert [paper.abstract for paper in found.values()] == ["Text 2.", "Text 1.", "Text 2."]


def test_an_earlier_version_knows_of_a_revision_and_a_withdrawal(run, arxiv):
    arxiv.add(ID, abstract="Saves 35%.")
    arxiv.add(ID, abstract="Saves 28%.", comment="Withdrawn: the baseline was misconfigured")
    sources = run()
    cited = one(sources, ID + "v1")
    assert (cited.abstract, cited.latest_version) == ("Saves 35%.", 2)
    assert "misconfigured" in cited.withdrawn
    assert sources.latest([cited])[ID].abstract == "Saves 28%."
    assert len(arxiv.queries) == 2


def test_a_version_that_does_not_exist(run, arxiv):
    arxiv.add(ID)
    assert one(run(), ID + "v4") == Absent(reason=f"arXiv has no {ID}v4; the latest is v1")


def test_an_old_style_version_that_fails_falls_back_to_the_bare_id(run, arxiv):
    arxiv.add("hep-th/9901999")
    arxiv.faults += [Answer(feed(arxiv.add("hep-th/9901999").xml()))]
    arxiv.outage = FAULTS["500"]
    paper = one(run(), "hep-th/9901999v1")
    assert (paper.id, paper.version) == ("hep-th/9901999", None)


def test_a_later_old_style_version_that_fails_is_not_confirmed(run, arxiv):
    arxiv.faults += [Answer(feed(arxiv.add("hep-th/9901999").xml()))]
    arxiv.outage = FAULTS["500"]
    assert isinstance(one(run(), "hep-th/9901999v9"), Unavailable)


def test_an_old_record_serves_offline_and_in_an_outage(run, arxiv):
    arxiv.add(ID)
    paper = one(run(), ID)
    arxiv.outage = FAULTS["500"]
    assert one(run(cache_hours=0, offline=True), ID) == one(run(cache_hours=0), ID) == paper


def test_refresh_asks_again_once_a_run(run, arxiv):
    arxiv.add(ID)
    one(run(), ID)
    arxiv.add(ID)
    sources = run()
    assert [one(sources, ID, refresh=True).version for _ in range(2)] == [2, 2]
    assert len(arxiv.queries) == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b.replace(b"35", b"53")]
)
def test_a_damaged_entry_is_fetched_again(run, arxiv, home, damage):
    arxiv.add(ID, abstract="Saves 35%.")
    one(run(), ID)
    for path in (home / "cache" / "arxiv").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert one(run(), ID).abstract == "Saves 35%."


def test_a_cache_that_cannot_be_written_costs_nothing_but_a_warning(run, arxiv, home, caplog):
    caplog.set_level("WARNING")
    arxiv.add(ID)
    home.mkdir()
    (home / "cache").write_text("in the way")
    sources = run(arxiv_delay=0.01)
    assert isinstance(one(sources, ID), Paper) and isinstance(one(sources, ID), Paper)
    assert (len(arxiv.queries), len(caplog.records)) == (1, 1)


def test_title_search(run, arxiv):
    arxiv.add(ID, "Kestrel: Paged Queues for Tiny Servers")
    arxiv.add("2609.00002", "Notes on Kestrel: Paged Queues for Tiny Servers, Revisited")
    wanted, unknown = "kestrel — paged queues for tiny servers", "A Title That Nobody Wrote"
    for _ in range(2):
        found = run().find_titles([wanted, unknown])
        assert found[wanted].id == ID and isinstance(found[unknown], Absent)
    assert len(arxiv.queries) == 3


def test_title_search_keeps_accents(run, arxiv):
    title = arxiv.add(ID, "Naïve Queues for Cafés").title
    assert run().find_titles([title])[title].id == ID
    assert arxiv.queries[0]["search_query"] == 'ti:"naïve queues for cafés"'


def test_title_search_in_an_outage(run, arxiv):
    arxiv.outage = FAULTS["a web page"]
    assert isinstance(run().find_titles(["Paged Queues"])["Paged Queues"], Unavailable)


@pytest.mark.parametrize(
    ("comment", "withdrawn"),
    [
        ("This paper has been withdrawn by the author", True),
        ("Withdrawn. The proof has a gap", True),
        ("9 pages. We have decided to withdraw this submission", True),
        ("The authors are withdrawing the manuscript after finding a bug", True),
        ("arXiv admin note: removed by arXiv administrators", True),
        ("Replaces our withdrawn draft", False),
        ("Supersedes 2609.00009, which was withdrawn", False),
        ("The paper was withdrawn from a workshop and extended", False),
        ("On cash withdrawal queues; 12 pages", False),
    ],
)
def test_withdrawal_notices(comment, withdrawn):
    assert withdrawal_notice(comment, "An abstract.") == (comment if withdrawn else None)


ABS_PAGE = f"""<html><head><meta name="citation_title" content="Kestrel &amp; Co"/>
<meta name="citation_author" content="Lab, Example"/><meta name="citation_arxiv_id" content="{ID}"/>
<meta name="citation_abstract" content=" Twice as fast."/></head><body><table>
<tr><td class="tablecell comments mathjax">This paper has been withdrawn</td></tr>
<tr><td class="tablecell subjects">Databases (cs.DB); Machine Learning (cs.LG)</td></tr></table>
<div class="submission-history"><strong><a href="v1">[v1]</a></strong>
Tue, 1 Sep 2026 17:57:34 UTC (102 KB)<br/><strong>[v2]</strong>
Thu, 3 Sep 2026 00:41:18 UTC (124 KB)<br/></div></body></html>"""


def test_the_abs_page_stands_in_for_a_busy_api(run, arxiv, server):
    arxiv.outage = FAULTS["429"]
    server.routes = {f"/abs/{ID}": Answer(ABS_PAGE), "/abs/2609.00002": Answer(ABS_PAGE)}
    found = run(arxiv_url=server.url).papers([ID, "2609.00002", "2609.00003"])
    paper, other, missing = found.values()
    assert (paper.title, paper.abstract, paper.version) == ("Kestrel & Co", "Twice as fast.", 2)
    assert (paper.authors, paper.categories) == (["Example Lab"], ["cs.DB", "cs.LG"])
    assert (paper.published.day, paper.updated.day, bool(paper.withdrawn)) == (1, 3, True)
    assert isinstance(other, Unavailable) and isinstance(missing, Unavailable)


def test_no_other_way_in_is_tried_after_a_ban(run, arxiv, server):
    arxiv.outage = FAULTS["403"]
    assert isinstance(one(run(arxiv_url=server.url), ID), Unavailable)
    assert server.seen == []


@pytest.mark.parametrize(("rivals", "outcome"), [(60, Paper), (200, Unavailable)])
def test_a_title_that_many_titles_hold(run, arxiv, rivals, outcome):
    arxiv.add(ID, "Queue Models")
    for number in range(rivals):
        arxiv.add(f"2608.{number + 1:05}", f"On {number} Long Queue Models")
    assert isinstance(run().find_titles(["Queue Models"])["Queue Models"], outcome)
