"""Judge the ⟦marked⟧ number of a sentence against a fictional abstract."""

from claimflow.checks.number_verdicts import judge

from claimflow.model import Assertion, Mention, Paper, SourceContent, Verdict
from claimflow.quantities import load_vocabulary

VOCABULARY = load_vocabulary()


def marked(text: str, context: tuple[str, ...] = ()) -> Assertion:
    start, end = text.index("⟦"), text.index("⟧") - 1
    sentence = text.replace("⟦", "").replace("⟧", "")
    mention = Mention(line=1, start=start, end=end, text=sentence[start:end])
    return Assertion(
        mention=mention, sentence=sentence, start=start, end=end, context=list(context)
    )


def paper(abstract: str, version: int | None = None) -> Paper:
    return Paper(id="2612.90001", version=version, title="Tarn: A Study", abstract=abstract)


def verdict(claim: str, abstract: str, context: tuple[str, ...] = ()) -> Verdict:
    reading = SourceContent(source="arxiv:2612.90001", paper=paper(abstract))
    return judge(marked(claim, context), reading, VOCABULARY)
