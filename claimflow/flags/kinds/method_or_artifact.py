"""A doubt about a paper's method or code: what does the paper say, and does the code exist?"""

from collections.abc import Sequence

from claimflow.flags.artifacts import find_code
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import FlagContext, ParsedFlag
from claimflow.flags.records import Assessment
from claimflow.flags.words import telling_terms
from claimflow.matching.excerpts import excerpts
from claimflow.matching.passages import Index
from claimflow.model import Evidence, Status
from claimflow.records import SourceContent
from claimflow.text.sentences import phrases, statements

_NEXT_STEPS = {
    "code exists": "Check that the repository holds what the paper's results need.",
    "code linked": "Open the link, and check that it holds the code.",
    "candidate repository": "Confirm that the candidate is the authors' repository.",
    "code not looked up": "Search GitHub for the code, or run again when it can be reached.",
}
_MOST_PASSAGES = 10
_ASK_THE_AUTHORS = "Ask the authors for the code."


def paper_of(cited: Sequence[SourceContent]) -> SourceContent | None:
    return next((content for content in cited if content.paper or content.document), None)


def assess(flag: ParsedFlag, context: FlagContext) -> Assessment:
    content, aspects = paper_of(context.cited), flag.aspects
    passage = _passage(flag, content) if content and "method" in aspects else None
    code = find_code(flag, content, context.facts)
    covers_method = "method" in aspects or content is None
    sentences = [_about_the_method(content, passage)] if covers_method else []
    outcomes = ["passage found"] if passage else []
    facts = [f"passage {passage.quote}"] if passage else []
    if code.sentence and ("code" in aspects or code.evidence or not code.unread):
        sentences.append(code.sentence)
        outcomes.append(code.outcome)
    if code.sentence and not code.unread:
        facts += [code.outcome, *(evidence.source for evidence in code.evidence)]
    steps = [_method_step(context, content, passage)] if covers_method else []
    if code.sentence and "code" in aspects:
        steps.append(_NEXT_STEPS.get(code.outcome, _ASK_THE_AUTHORS))
    return Assessment(
        outcome=", ".join(outcomes) or ("no passage found" if content else "not looked up"),
        finding=" ".join(sentences),
        next_step=" ".join(steps),
        evidence=list(dict.fromkeys([*filter(None, [passage]), *code.evidence])),
        not_looked_up=_unread(context, content) + ([code.unread] if code.unread else []),
        provisional=bool(code.unread)
        or any(r.blocked is Status.UNAVAILABLE for r in context.cited),
        facts=facts,
        thin=not context.cited and not facts,
    )


def _method_step(
    context: FlagContext, content: SourceContent | None, passage: Evidence | None
) -> str:
    if passage:
        return "Decide whether the passage bears the concern out."
    if content:
        return "Read the paper's evaluation section."
    return (
        "Run again when the paper can be read." if context.cited else "Cite the paper's arXiv id."
    )


def _passage(flag: ParsedFlag, content: SourceContent) -> Evidence | None:
    """The paper's passage on the concern: what the doubt says apart from asking for the code."""
    clauses = [
        clause
        for _, sentence in statements(flag.problem)
        if CUES.says("artifact.method", sentence) or not CUES.says("artifact.wanted", sentence)
        for _, clause in phrases(sentence)
        if not CUES.says("artifact.wanted", clause)
    ]
    vocabulary = flag.vocabulary
    figures = vocabulary.terms(", ".join(quantity.plain for quantity in flag.quantities))
    terms = telling_terms(" ".join(clauses), vocabulary) | figures
    topic = vocabulary.terms(content.paper.title if content.paper else "") | vocabulary.vague
    index = Index([one for one in excerpts(content) if one.locator != "title"], vocabulary)
    for excerpt in index.with_terms(terms, _MOST_PASSAGES):
        shared = terms & vocabulary.terms(excerpt.text)
        if len(shared) > 1 and not shared <= topic:
            return excerpt.evidence
    return None


def _about_the_method(content: SourceContent | None, passage: Evidence | None) -> str:
    if content is None:
        return "No paper could be read for this doubt."
    if passage is None:
        read = "paper" if content.document else "abstract"
        return f"No passage of the {read} was found on the concern."
    quote = " ".join(passage.quote.split())
    return f"On the concern, {content.source} says ({passage.locator}): “{quote}”"


def _unread(context: FlagContext, content: SourceContent | None) -> list[str]:
    if content is None:
        blocked = [f"{each.source}: {each.reason}" for each in context.cited]
        return blocked or ["The paper: the doubt cites none."]
    if content.document is None:
        return [f"The full text of {content.source}: {content.reason or 'it was not read'}"]
    return []
