"""What kind of doubt it is, from its wording and from what it names."""

import re
from itertools import combinations
from typing import NamedTuple

from claimflow.flags.case import LARGE_COUNT, Case
from claimflow.flags.cues import CUES, KIND_CUES
from claimflow.flags.ratios import gives
from claimflow.flags.versions import leaning
from claimflow.model import FlagKind
from claimflow.text.sentences import statements

STRONG, WEAK = 3.0, 1.0
IN_THE_TITLE, IN_THE_ADVICE = 1.5, 0.5
MOST_CUES = 3
"""Of each strength, so that a long doubt does not win by repeating itself."""
LIKELY, SURE = 1.9, 2.9
MOST_FIGURES = 12

_VERSION_TAIL = re.compile(r"(?<=\d)-?(?:alpha|beta|preview)")
_CHANGE = re.compile(r"\s*(?:→|->|(?:down |up )?to|[降升提增减]\w?[到至])\s*")


class Classified(NamedTuple):
    kind: FlagKind
    sure: bool


def classify(case: Case) -> Classified:
    """Each kind's wording counts as far as the doubt holds what such a doubt is about."""
    figures = [quantity for quantity in case.quantities if not quantity.spelled]
    rivals = _has_rival_values(case)
    measures = bool(figures or case.vocabulary.metrics(case.problem))
    advises = any(leaning(case.doubt.text, named) for named in case.versions)
    faulty = bool(case.versions) and CUES.says("version.fault", case.problem)
    versions = min(2, len({named.version for named in case.versions}))
    fit = {  # the factor for the wording, and what the content adds to it
        FlagKind.VERSION_ADVICE: (
            1.3 if case.versions else 0.5,
            versions + 1.5 * (advises + faulty),
        ),
        FlagKind.CONFLICTING_MEASUREMENTS: (1.0 if measures else 0.6, 5 * rivals),
        FlagKind.SINGLE_SOURCE: (1.1, 1.5) if figures and not rivals else (0.7, 0),
        FlagKind.MATURITY: (0.6 if case.papers else 1.0, 2.5 * bool(case.novelty)),
        FlagKind.METHOD_OR_ARTIFACT: (0.7 if rivals else 1.0, 2 * bool(case.papers)),
        FlagKind.OTHER: (1.0, 0),
    }
    scores = {kind: factor * _worded(kind, case) + base for kind, (factor, base) in fit.items()}
    best = max(scores, key=scores.__getitem__)
    return Classified(best if scores[best] >= LIKELY else FlagKind.OTHER, scores[best] >= SURE)


def _has_rival_values(case: Case) -> bool:
    """Two values of one thing, which are neither a change nor the inputs of a stated ratio."""
    figures = [quantity for quantity in case.quantities if not quantity.spelled]
    pairs = [
        sorted((one, other), key=lambda quantity: -quantity.value)
        for one, other in combinations(figures[:MOST_FIGURES], 2)
        if one.dimension == other.dimension
        and one.value != other.value
        and (one.dimension != "number" or one.value < LARGE_COUNT)
        and not _CHANGE.fullmatch(case.problem, one.end, other.start)
        and len({one.metric, other.metric} - {None}) < 2
    ]
    return any(not any(gives(figure, *pair) for figure in case.quantities) for pair in pairs)


def _worded(kind: FlagKind, case: Case) -> float:
    places = (
        (case.text[len(case.problem) :], IN_THE_ADVICE),
        (_VERSION_TAIL.sub("", case.problem), 1.0),
        (_VERSION_TAIL.sub("", case.doubt.title), IN_THE_TITLE),
    )
    entry = KIND_CUES.table(kind)
    score = STRONG * sum(_together(pair, case) for pair in entry["together"])
    for hint in entry["hints"]:
        words = {
            match[0].lower() for match in KIND_CUES.pattern(f"parts.{hint}").finditer(case.problem)
        }
        score += WEAK * min(2, len(words))
    for strength, weight in (("strong", STRONG), ("weak", WEAK)):
        pattern = KIND_CUES.pattern(f"{kind}.{strength}")
        found = {m[0].lower(): factor for text, factor in places for m in pattern.finditer(text)}
        score += weight * sum(sorted(found.values())[-MOST_CUES:])
    return float(score)


def _together(parts: list[str], case: Case) -> bool:
    """A sentence is taken with its closing mark, since a question voices a doubt too."""
    text = case.problem
    sentences = [text[at : at + len(each) + 1] for at, each in statements(text)]
    return any(
        all(KIND_CUES.pattern(f"parts.{p}").search(each) for p in parts) for each in sentences
    )
