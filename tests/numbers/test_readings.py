from claimflow.records import Document, Passage, SourceContent
from tests.numbers import judging
from tests.numbers.judging import paper

SOURCE = "arxiv:2612.90001"
ABSTRACT = "Tarn reduces latency by 35%."


def judged(claim, **parts):
    return judging.judged(claim, SourceContent(source=SOURCE, **parts))


def body(text):
    return Document(source=SOURCE, digest="0", passages=[Passage(locator="§4", text=text)])


def test_silence_of_the_abstract_is_provisional():
    found = judged("Energy falls by ⟦12%⟧.", paper=paper(ABSTRACT))
    assert (found.status, found.notes, found.provisional) == ("not_found", ["abstract only"], True)


def test_support_by_the_abstract_is_final_and_keeps_the_notes_of_the_reading():
    found = judged("Latency falls by ⟦35%⟧.", paper=paper(ABSTRACT), notes=["inferred"])
    assert (found.status, found.notes, found.provisional) == ("supported", ["inferred"], False)


def test_the_body_decides_where_the_abstract_is_silent():
    document = body("Tarn reduces energy by 12%.")
    found = judged("Energy falls by ⟦12%⟧.", paper=paper(ABSTRACT), document=document)
    assert (found.status, found.evidence[0].locator) == ("supported", "§4")


def test_the_body_can_clear_a_value_that_the_abstract_contradicts():
    claim = "Latency falls by ⟦22%⟧."
    alone = judged(claim, paper=paper(ABSTRACT))
    assert (alone.status, alone.provisional) == ("contradicted", True)
    document = body("With short prompts Tarn reduces latency by 22%.")
    assert judged(claim, paper=paper(ABSTRACT), document=document).status == "supported"


def test_a_page_needs_no_paper():
    assert judged("Latency falls by ⟦35%⟧.", document=body(ABSTRACT)).status == "supported"


def test_silence_of_a_partly_read_body_is_provisional():
    found = judged(
        "Energy falls by ⟦12%⟧.", paper=paper(ABSTRACT), document=body("No."), reason="503"
    )
    assert (found.notes, found.provisional) == (["the PDF could not be read"], True)


def test_the_cited_version_decides_and_a_revision_is_noted():
    versions = {"paper": paper(ABSTRACT, 1), "latest": paper("Tarn reduces latency by 28%.", 2)}
    old = judged("Latency falls by ⟦35%⟧.", **versions)
    assert (old.status, old.notes[0]) == ("supported", "matched v1, since revised")
    new = judged("Latency falls by ⟦28%⟧.", **versions)
    assert new.status == "contradicted"
    assert "matches v2, but v1 is cited" in new.notes
