import json

import pytest

from claimflow import evaluation
from claimflow.briefs import extract
from claimflow.errors import InputError
from claimflow.evaluation import Case, CaseResult
from claimflow.model import Claim, Mention
from tests.numbers.judging import VOCABULARY

FIELDS = {"case": "a", "paper": "2612.90001", "text": "It is 12x, not 2x.", "label": "supported"}


def case(**fields):
    return Case(**FIELDS | fields)


def claim(kind, status, start, end, suggestion=None):
    mention = Mention(line=5, start=start, end=end, text="")
    return Claim(
        id="c", kind=kind, text="", mentions=[mention], status=status, rule="r", reason="",
        suggestion=suggestion,
    )  # fmt: skip


def test_the_brief_of_a_case_cites_its_paper_for_its_number():
    one = case(text="It is\n2x faster.", span="2x")
    (number,) = extract(evaluation.brief_for(one), VOCABULARY).numbers
    assert (number.mention.start, number.refs[0].key) == (one.at, "2612.90001")


def test_only_the_claim_at_the_span_answers():
    claims = [claim("number", "contradicted", 6, 9), claim("number", "supported", 15, 17)]
    assert evaluation.outcome(case(span="2x"), claims).answer == "supported"
    assert evaluation.outcome(case(span="2x"), claims[:1]).answer == "not_extracted"


def test_a_suggestion_answers_for_prose_but_not_for_a_number():
    claims = [claim(kind, "needs_review", 0, 18, "not_found") for kind in ("statement", "number")]
    prose = evaluation.outcome(case(), claims)
    assert (prose.answer, prose.doubted) == ("not_found", True)
    assert evaluation.outcome(case(span="2x"), claims).answer == "needs_review"


def test_the_figures():
    answers = [
        ("supported", "supported", "en"),
        ("supported", "contradicted", "en"),
        ("not_found", "supported", "zh"),
        ("contradicted", "contradicted", "zh"),
        ("contradicted", "needs_review", "zh"),
    ]
    score = evaluation.score(
        [
            CaseResult(case=case(label=label, lang=lang, span="2x"), answer=a)
            for label, a, lang in answers
        ]
    )
    overall = score.overall
    assert (overall.accuracy, overall.false_alarms, overall.false_passes) == (0.4, 0.5, 1 / 3)
    assert score.by_language["zh"].false_alarms is None
    assert len(score.misses) == 3


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "holds no cases"),
        (["{"], ":1: Invalid JSON"),
        ([json.dumps(FIELDS | {"label": "true"})], ":1: label"),
        ([json.dumps(FIELDS | {"span": "7x"})], "not in the text"),
        ([json.dumps(FIELDS | {"paper": "Tarn"})], "neither an arXiv id"),
        ([json.dumps(FIELDS)] * 2, "occurs 2 times"),
    ],
)
def test_a_bad_file_of_cases_gets_one_line(tmp_path, lines, cause):
    path = tmp_path / "cases.jsonl"
    path.write_text("\n".join([*lines, ""]) or "\n")
    with pytest.raises(InputError, match=cause):
        evaluation.read_cases(path)
