"""From a brief's text to the reader, and back."""

from claimflow.briefs import extract
from claimflow.checks.numbers.check import NumberChecker
from claimflow.matching.matcher import shipped_model
from claimflow.model import ClaimKind, Status, Verdict
from claimflow.quantities import load_vocabulary
from claimflow.readers import Reader, check_statements, reread_numbers
from claimflow.records import Brief, SourceContent
from tests.readers.fiction import ABSTRACT, METHOD, PAPER, REF, quotes

SAYS = "Kestrel moves the values to host memory and keeps the keys on the GPU."
AGREED = Verdict(status=Status.SUPPORTED, rule="model-quote", reason="Yes.", decided_by="model:m")


class Agreeable(Reader):
    def read(self, statement, reading):
        return AGREED

    def reread(self, number, reading, verdict):
        return AGREED


def extraction_of(*bullets):
    lines = ["## 1. Kestrel", f"https://arxiv.org/abs/{PAPER.id}", *(f"- {b}" for b in bullets)]
    return extract(Brief(path="brief.md", digest="d", lines=lines), load_vocabulary())


def test_a_statement_gets_its_passages_and_the_notes_of_its_reading(reader_with):
    readings = {REF: ABSTRACT.model_copy(update={"notes": ["withdrawn"]})}
    (judged,) = check_statements(extraction_of(SAYS), readings, reader_with())
    assert (judged.kind, judged.source) == (ClaimKind.STATEMENT, ABSTRACT.source)
    assert (judged.verdict.rule, judged.verdict.notes) == ("unread", ["withdrawn"])
    assert quotes(judged.verdict)[0] == METHOD


def test_no_reader_is_asked_about_a_source_that_is_down_and_the_claim_stays_the_same():
    down = {REF: SourceContent(source=ABSTRACT.source, blocked=Status.UNAVAILABLE, reason="outage")}
    (unread,) = check_statements(extraction_of(SAYS), down, Agreeable(load_vocabulary()))
    (read,) = check_statements(extraction_of(SAYS), {REF: ABSTRACT}, Agreeable(load_vocabulary()))
    assert (unread.verdict.status, read.verdict) == (Status.UNAVAILABLE, AGREED)
    assert unread.key == read.key


def test_a_reader_gets_only_the_numbers_that_the_rules_left_open():
    extraction, readings = extraction_of("Kestrel raises throughput by 2.4x."), {REF: ABSTRACT}
    checker = NumberChecker(extraction, load_vocabulary(), shipped_model()).check(readings)
    ((figure, number),) = checker.results.items()
    for status in Status:
        ruled = Verdict(status=status, rule="some-rule", reason="So.")
        before = {figure: number.model_copy(update={"verdict": ruled})}
        (after,) = reread_numbers(before, readings, Agreeable(load_vocabulary()))
        assert after.verdict == (AGREED if status is Status.NEEDS_REVIEW else ruled)
