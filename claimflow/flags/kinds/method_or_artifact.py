"""A doubt about a paper's method or code: what does the paper say, and does the code exist?"""

from claimflow.flags.artifacts import find_code
from claimflow.flags.case import Case
from claimflow.flags.cues import CLAUSE_END, SENTENCE_END, pieces, says
from claimflow.flags.passages import best_sentence
from claimflow.flags.records import Assessment
from claimflow.flags.words import telling_terms
from claimflow.model import Evidence, Reading, Status

_NEXT_STEPS = {
    "code exists": "Check that the repository holds what the paper's results need.",
    "code linked": "Open the link, and check that it holds the code.",
    "candidate repository": "Confirm that the candidate is the authors' repository.",
    "code not looked up": "Search GitHub for the code, or run again when it can be reached.",
}
_ASK_THE_AUTHORS = "Ask the authors for the code."


def paper_of(case: Case) -> Reading | None:
    return next((reading for reading in case.cited if reading.paper or reading.document), None)


def assess(case: Case) -> Assessment:
    reading = paper_of(case)
    about_method = says("artifact.method", case.problem) or not says(
        "artifact.wanted", case.problem
    )
    passage = _passage(case, reading) if reading and about_method else None
    code = find_code(case, reading)
    sentences = [
        _about_the_method(reading, passage) if about_method or not reading else "",
        code.sentence,
    ]
    steps = ["Read the quoted passage, and decide whether it bears the concern out."] * bool(
        passage
    )
    if reading is None:
        steps.append(
            "Run again when the paper can be read."
            if case.cited
            else "Cite the paper by its arXiv id."
        )
    elif about_method and not passage:
        steps.append("Read the paper's evaluation section.")
    if code.sentence and (says("artifact.wanted", case.text) or not steps):
        steps.append(_NEXT_STEPS.get(code.outcome, _ASK_THE_AUTHORS))
    unread = _unread(case, reading) + ([code.unread] if code.unread else [])
    facts = [f"passage {passage.quote}"] if passage else []
    if code.sentence and not code.unread:
        facts += [code.outcome, *(evidence.source for evidence in code.evidence)]
    outcomes = ["passage found"] * bool(passage) + [code.outcome] * bool(code.sentence)
    return Assessment(
        outcome=", ".join(outcomes) or "not looked up",
        finding=" ".join(filter(None, sentences)),
        next_step=" ".join(steps),
        evidence=list(dict.fromkeys([*filter(None, [passage]), *code.evidence])),
        not_looked_up=unread,
        provisional=bool(code.unread) or any(r.blocked is Status.UNAVAILABLE for r in case.cited),
        facts=facts,
        thin=not case.cited and not facts,
    )


def _passage(case: Case, reading: Reading) -> Evidence | None:
    """The concern is what the doubt says apart from its question about the code."""
    clauses = [
        clause
        for _, sentence in pieces(case.problem, SENTENCE_END)
        if says("artifact.method", sentence) or not says("artifact.wanted", sentence)
        for _, clause in pieces(sentence, CLAUSE_END)
        if not says("artifact.wanted", clause)
    ]
    terms = telling_terms(" ".join(clauses), case.vocabulary)
    return best_sentence(reading, terms, case.vocabulary)


def _about_the_method(reading: Reading | None, passage: Evidence | None) -> str:
    if reading is None:
        return "No paper could be read for this doubt."
    if passage is None:
        return f"No passage of the {'paper' if reading.document else 'abstract'} was found on the concern."
    return f"On the concern, {reading.source} ({passage.locator}) says: “{passage.quote}”"


def _unread(case: Case, reading: Reading | None) -> list[str]:
    if reading is None:
        blocked = [f"{each.source}: {each.reason}" for each in case.cited]
        return blocked or ["The paper: the doubt cites none."]
    if reading.document is None:
        return [f"The full text of {reading.source}: {reading.reason or 'it was not read'}"]
    return []
