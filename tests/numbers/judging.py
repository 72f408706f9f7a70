"""Judge the ⟦marked⟧ number of a sentence against a fictional source."""

from claimflow.briefs.records import BriefFigure
from claimflow.checks.numbers.judge import judge
from claimflow.checks.numbers.verdicts import in_paper, on_page
from claimflow.matching.matcher import Matcher, shipped_model
from claimflow.matching.source import read_source
from claimflow.model import Mention
from claimflow.quantities import load_vocabulary
from claimflow.quantities.grammar import parse
from claimflow.records import Paper, SourceContent

VOCABULARY = load_vocabulary()


def figures(text, vocabulary=VOCABULARY, **around):
    """All figures of the sentence, and the marked one."""
    start, end = text.index("⟦"), text.index("⟧") - 1
    sentence = text.replace("⟦", "").replace("⟧", "")
    quantities = parse(sentence, vocabulary)
    found = [
        BriefFigure(
            quantity=quantity,
            sentence=sentence,
            neighbours=quantities,
            mention=Mention(line=1, start=quantity.start, end=quantity.end, text=quantity.text),
            block=0,
            **around,
        )
        for quantity in quantities
    ]
    return found, next(f for f in found if f.quantity.start < end and start < f.quantity.end)


def judged(text, content, vocabulary=VOCABULARY, **around):
    found, claim = figures(text, vocabulary, **around)

    def find(paper, document):
        source = read_source(paper, document, vocabulary)
        return judge(claim, Matcher(found, source, vocabulary, shipped_model()))

    return (in_paper if content.paper else on_page)(claim, content, find)


def paper(abstract, version=None, title="Tarn: A Study"):
    return Paper(id="2612.90001", version=version, title=title, abstract=abstract)


def verdict(claim, abstract, **around):
    content = SourceContent(source="arxiv:2612.90001", paper=paper(abstract))
    return judged(claim, content, **around)
