"""The local reader, which suggests a status and a doubt. Its verdict is always `needs_review`."""

from collections.abc import Sequence
from typing import NamedTuple

from claimflow.matching.excerpts import Excerpt
from claimflow.model import Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.readers.interface import Reader, scope, unread, wording
from claimflow.readers.local.alignment import Alignment
from claimflow.readers.local.clauses import clauses, is_readable, parts, plain
from claimflow.readers.local.findings import is_finding
from claimflow.readers.local.models import Aligner, Inference, Odds
from claimflow.records import Assertion, SourceContent
from claimflow.rules import Rule
from claimflow.settings import Settings
from claimflow.sources.cache import Cache

MOST_CLAUSES = 6
# Calibrated on the cases that docs/readers.md names.
SURE = 0.9
SUPPORTS = 0.45
DENIES = 0.4
# A body also describes baselines and failed variants, so its denials are less often real.
BODY_DENIES = 0.9
# What a source does not say may still be true. But it leaves out details and background far
# more readily than a finding.
SILENCE_WEIGHT, SILENCE_ON_FINDING_WEIGHT = 0.6, 0.8

REASONS = {
    Status.SUPPORTED: "The {} seems to say so.",
    Status.CONTRADICTED: "The {} seems to say otherwise.",
    Status.NOT_FOUND: "The {} does not seem to say this.",
}


class ModelJudgement(NamedTuple):
    """What the model made of some sentences."""

    odds: Odds
    shown: Sequence[Excerpt]

    @property
    def leaning(self) -> Status:
        if self.odds.support >= SUPPORTS and self.odds.support > self.odds.denial:
            return Status.SUPPORTED
        return Status.CONTRADICTED if self.odds.denial >= DENIES else Status.NOT_FOUND

    def doubt(self, silence_weight: float = SILENCE_WEIGHT) -> float:
        return self.odds.denial + silence_weight * self.odds.silence


class LocalReader(Reader):
    wants_full_text = True

    def __init__(self, settings: Settings, vocabulary: Vocabulary, cache: Cache) -> None:
        super().__init__(vocabulary)
        self._aligner = Aligner(settings, cache)
        self._inference = Inference(settings, cache)

    def read(self, statement: Assertion, content: SourceContent) -> Verdict:
        index = self._index_of(content)
        text = plain(wording(statement))
        alignments = (Alignment(index, self._aligner, body=body) for body in (False, True))
        regions = [region for region in alignments if region]
        if not regions or not is_readable(text):
            return unread(text, index)
        judgement = max(
            (self._weigh(part, regions) for part in parts(text)), key=ModelJudgement.doubt
        )
        leaning = judgement.leaning
        notes = []
        weight = SILENCE_ON_FINDING_WEIGHT if is_finding(statement) else SILENCE_WEIGHT
        doubt = judgement.doubt(weight)
        if leaning is not Status.SUPPORTED and (weakest := self._weakest(text, regions[0])):
            notes.append(f"least supported: {weakest[0]}")
            doubt = max(doubt, weakest[1].doubt(weight))
        silent_abstract = leaning is Status.NOT_FOUND and content.document is None
        return Verdict(
            status=Status.NEEDS_REVIEW,
            rule=Rule.MODEL_LEANING,
            reason=REASONS[leaning].format(scope(content)),
            decided_by=f"model:{self._inference.name}",
            notes=[*notes, *(["abstract only"] if silent_abstract else [])],
            suggestion=leaning,
            doubt=round(doubt, 3),
            evidence=[excerpt.evidence for excerpt in judgement.shown],
            provisional=silent_abstract,
        )

    def _weigh(self, text: str, regions: Sequence[Alignment]) -> ModelJudgement:
        """The abstract's judgement, unless the body fills its silence or lifts its denial."""
        judgement = self._in_region(text, regions[0])
        if judgement.leaning is Status.SUPPORTED or len(regions) == 1:
            return judgement
        body = self._in_region(text, regions[1])
        if judgement.leaning is Status.CONTRADICTED:
            return body if body.odds.support >= SURE else judgement
        decides = body.leaning is Status.SUPPORTED or body.odds.denial >= BODY_DENIES
        return body if decides else judgement

    def _in_region(self, text: str, region: Alignment) -> ModelJudgement:
        """The judgement from the closest sentences, averaged with a wider one that adds support."""
        narrow = self._judge(text, region.narrow(text))
        if narrow.odds.support >= SURE:
            return narrow
        wide = self._judge(text, region.wide(text))
        if wide.odds.support <= narrow.odds.support:
            return narrow
        mean = Odds(*((a + b) / 2 for a, b in zip(narrow.odds, wide.odds, strict=True)))
        return ModelJudgement(mean, wide.shown)

    def _weakest(self, text: str, region: Alignment) -> tuple[str, ModelJudgement] | None:
        """The most doubted clause with its judgement, or None for one clause or too many."""
        # Alone, a clause often lacks its subject: it may deepen a doubt but never raise one.
        pieces = clauses(text)
        if not 1 < len(pieces) <= MOST_CLAUSES:
            return None
        judgements = {piece: self._judge(piece, region.narrow(piece)) for piece in pieces}
        return max(judgements.items(), key=lambda entry: entry[1].doubt())

    def _judge(self, text: str, shown: Sequence[Excerpt]) -> ModelJudgement:
        in_order = sorted(shown, key=lambda excerpt: excerpt.place)
        passage = " ".join(plain(excerpt.text) for excerpt in in_order)
        return ModelJudgement(self._inference.odds(passage, text), shown)
