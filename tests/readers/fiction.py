"""A paper that does not exist, and what briefs say of it."""

from claimflow.model import Mention
from claimflow.records import Assertion, Document, Paper, Passage, Ref, SourceContent

PROBLEM = "Long prompts fill the memory of a GPU before its compute is used."
METHOD = "Kestrel keeps the keys on the GPU and moves the values to host memory."
ROUTER = "A small router predicts which blocks the next decoding step will read."
LIMIT = "Kestrel does not help on short prompts, where the transfers cost more than they save."
RESULT = "On long-document workloads it raises throughput by 2.4x with no loss of accuracy."
TRAINING = "The router is trained offline on traces of chat traffic."
PAPER = Paper(
    id="2601.99001",
    title="Kestrel: Splitting the KV Cache between Device and Host",
    abstract=" ".join([PROBLEM, METHOD, ROUTER, LIMIT, RESULT]),
)
REF = Ref(kind="arxiv", key=PAPER.id)
ABSTRACT = SourceContent(source=f"arxiv:{PAPER.id}", paper=PAPER)
BODY = Document(
    source=ABSTRACT.source,
    digest="d1",
    passages=[
        Passage(locator="§1 Introduction", text=f"{PROBLEM} Operators then buy more cards."),
        Passage(locator="§3 Design", text=f"{TRAINING} It has two layers."),
        Passage(locator="§5 Setup", text="All experiments run on one workstation."),
    ],
)
FULL_TEXT = ABSTRACT.model_copy(update={"document": BODY})


def said(sentence, part=None, *, line=1, refs=(REF,)):
    """The sentence as a statement, or `part` of it as a number."""
    part = part or sentence
    start = sentence.index(part)
    span = {"start": start, "end": start + len(part)}
    mention = Mention(line=line, text=part, **span)
    return Assertion(mention=mention, sentence=sentence, refs=list(refs), **span)


def quotes(verdict):
    return [evidence.quote for evidence in verdict.evidence]
