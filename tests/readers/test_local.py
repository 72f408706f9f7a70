"""The local reader, with its real models."""

import os
import sys

import pytest

from claimflow.errors import InputError
from claimflow.model import Status
from claimflow.quantities import load_vocabulary
from claimflow.readers.local import models
from claimflow.readers.local.reader import LocalReader
from claimflow.records import SourceContent
from claimflow.settings import Settings
from claimflow.sources.cache import Cache
from tests.readers import fiction
from tests.readers.fiction import ABSTRACT, FULL_TEXT, LIMIT, METHOD, quotes, said

MISSING = "the extra 'prose' is not installed"
INVENTED = "Kestrel encrypts the blocks that it moves."


@pytest.fixture(scope="module")
def extra():
    if models.is_installed():
        return
    if os.environ.get("CI"):
        pytest.fail(f"{MISSING}. CI may not skip the tests of the local reader")
    pytest.skip(MISSING)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return Cache(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def reader(extra, cache):
    return LocalReader(Settings(), load_vocabulary(), cache)


@pytest.mark.parametrize(
    ("statement", "leaning", "passage"),
    [
        ("Kestrel offloads the values to the host.", Status.SUPPORTED, METHOD),
        ("Kestrel 把 key 留在 GPU 上，把 value 挪到主机内存。", Status.SUPPORTED, METHOD),
        ("Kestrel helps most on short prompts.", Status.CONTRADICTED, LIMIT),
        ("在长文档负载上，Kestrel 降低了吞吐。", Status.CONTRADICTED, fiction.RESULT),
    ],
)
def test_it_leans_and_leaves_the_decision_to_a_person(reader, statement, leaning, passage):
    verdict = reader.read(said(statement), ABSTRACT)
    assert (verdict.status, verdict.suggestion) == (Status.NEEDS_REVIEW, leaning)
    assert verdict.decided_by == f"model:{models.NLI_MODEL}"
    assert passage in quotes(verdict)


def test_doubt_ranks_a_denial_then_an_unstated_finding_then_a_detail(reader):
    ranked = [
        said("Kestrel helps most on short prompts."),
        said(f"Finding: {INVENTED}", INVENTED),
        said(INVENTED),
        said("Kestrel offloads the values to the host."),
    ]
    doubts = [reader.read(statement, ABSTRACT).doubt for statement in ranked]
    assert doubts == sorted(set(doubts), reverse=True)


def test_the_unsupported_clause_of_a_compound_is_named(reader):
    verdict = reader.read(said(f"Kestrel offloads the values to the host; {INVENTED}"), ABSTRACT)
    assert verdict.suggestion is Status.NOT_FOUND
    assert f"least supported: {INVENTED}" in verdict.notes


def test_the_full_text_is_read_where_the_abstract_is_silent(reader):
    statement = said("The router is trained ahead of time on chat traces.")
    first = reader.read(statement, ABSTRACT)
    assert (first.suggestion, first.notes) == (Status.NOT_FOUND, ["abstract only"])
    second = reader.read(statement, FULL_TEXT)
    assert (second.suggestion, second.evidence[0].locator) == (Status.SUPPORTED, "§3 Design")
    assert (first.provisional, second.provisional) == (True, False)
    page = SourceContent(source="https://example.org/post", document=fiction.BODY)
    assert reader.read(statement, page).suggestion is Status.SUPPORTED


@pytest.mark.parametrize(
    "text", ["https://example.org/post", "it moves; " * 500, "it moves " * 500]
)
def test_what_the_model_cannot_take_stays_unread(reader, text):
    assert reader.read(said(text), ABSTRACT).rule == "unread"


def test_offline_the_models_come_from_disk_and_the_scores_from_the_cache(reader, cache):
    statement = said("Kestrel offloads the values to the host.")
    first = reader.read(statement, ABSTRACT)
    written = {path: path.stat().st_mtime_ns for path in cache.folder.glob("scores/*")}
    again = LocalReader(Settings(offline=True), load_vocabulary(), cache)
    assert again.read(statement, ABSTRACT) == first
    assert written
    assert written == {path: path.stat().st_mtime_ns for path in cache.folder.glob("scores/*")}


def test_a_model_that_cannot_be_had_is_named(extra, reader_with, tmp_path):
    with pytest.raises(InputError, match=r"example/absent .* without --offline"):
        reader_with(reader="local", offline=True, embedding_model="example/absent")
    with pytest.raises(InputError, match="holds no usable model"):
        reader_with(reader="local", offline=True, embedding_model=str(tmp_path))


def test_a_model_that_is_not_for_inference_is_refused(reader, cache):
    with pytest.raises(InputError, match="lacks the labels"):
        models.Inference(Settings(offline=True, nli_model=models.EMBEDDING_MODEL), cache)


def test_without_the_extra_it_says_how_to_install_it(reader_with, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"pip install '\.\[prose\]'"):
        reader_with(reader="local")
