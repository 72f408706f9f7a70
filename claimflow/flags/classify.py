"""What kind of doubt it is, from its wording and from what it names."""

from collections import Counter

from claimflow.flags.case import Case
from claimflow.flags.cues import cue, says
from claimflow.flags.versions import features_brought
from claimflow.model import FlagKind

STRONG, WEAK = 3.0, 1.0
IN_THE_TITLE, IN_THE_ADVICE = 1.5, 0.5
MOST_CUES = 3
"""Of each strength, so that a long doubt does not win by repeating itself."""
LEAST_SCORE = 3.0


def classify(case: Case) -> FlagKind:
    scores = {kind: _worded(kind, case) for kind in FlagKind}
    figures = Counter(
        dimension for dimension, _ in {(q.dimension, q.value) for q in case.quantities}
    )
    faulty = says("version.fault", case.problem)

    scores[FlagKind.VERSION_ADVICE] *= 1.3 if case.versions else 0.5
    scores[FlagKind.VERSION_ADVICE] += (
        1.5 * min(2, len({n.version for n in case.versions})) * faulty
    )
    if max(figures.values(), default=0) > 1:
        scores[FlagKind.CONFLICTING_MEASUREMENTS] += 2
    elif not (figures or case.vocabulary.metrics(case.problem)):
        scores[FlagKind.CONFLICTING_MEASUREMENTS] *= 0.4
    scores[FlagKind.SINGLE_SOURCE] *= 1.2 if figures else 0.7
    if any(any(features_brought(case.text, named)) for named in case.versions):
        scores[FlagKind.MATURITY] += 2.5
    if case.papers:
        scores[FlagKind.METHOD_OR_ARTIFACT] += 2

    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= LEAST_SCORE else FlagKind.OTHER


def _worded(kind: FlagKind, case: Case) -> float:
    places = (
        (case.text[len(case.problem) :], IN_THE_ADVICE),
        (case.problem, 1.0),
        (case.doubt.title, IN_THE_TITLE),
    )
    score = 0.0
    for strength, weight in (("strong", STRONG), ("weak", WEAK)):
        pattern = cue(f"{kind}.{strength}", "kinds")
        found = {m[0].lower(): factor for text, factor in places for m in pattern.finditer(text)}
        score += weight * sum(sorted(found.values())[-MOST_CUES:])
    return score
