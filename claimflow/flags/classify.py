"""Which kind a doubt is of, from its wording and from what it names."""

import re
from itertools import combinations
from typing import NamedTuple

from claimflow.flags.cues import CUES, KIND_CUES
from claimflow.flags.parsed_flag import LARGE_COUNT, ParsedFlag
from claimflow.flags.versions import leaning
from claimflow.model import FlagKind
from claimflow.quantities.formulas import follows_from
from claimflow.quantities.quantity import RELATIVE
from claimflow.text.sentences import statements

STRONG, WEAK = 3.0, 1.0
IN_THE_TITLE, IN_THE_ADVICE = 1.5, 0.5
MOST_CUES = 3
"""How many cues of each strength count, so that a long doubt does not win by repeating itself."""
LIKELY, SURE = 1.9, 2.9
MOST_FIGURES = 12

_VERSION_TAIL = re.compile(r"(?<=\d)-?(?:alpha|beta|preview)")


class Classification(NamedTuple):
    kind: FlagKind
    sure: bool


def classify(flag: ParsedFlag) -> Classification:
    """The likeliest kind of a doubt. A kind's wording counts as far as the content fits it."""
    conflict = _has_rival_values(flag)
    measures = bool(flag.figures or flag.vocabulary.metrics(flag.problem))
    advises = any(leaning(flag.prose, named) for named in flag.versions)
    faulty = bool(flag.versions) and CUES.says("version.fault", flag.problem)
    versions = min(2, len({named.version for named in flag.versions}))
    fit = {  # the factor for the wording, and what the content adds to it
        FlagKind.VERSION_ADVICE: (
            1.3 if flag.versions else 0.5,
            versions + 1.5 * (advises + faulty),
        ),
        FlagKind.CONFLICTING_MEASUREMENTS: (1.0 if measures else 0.6, 5 * conflict),
        FlagKind.SINGLE_SOURCE: (1.1, 1.5) if flag.figures and not conflict else (0.7, 0),
        FlagKind.MATURITY: (0.6 if flag.papers else 1.0, 2.5 * bool(flag.novelty)),
        FlagKind.METHOD_OR_ARTIFACT: (0.7 if conflict else 1.0, 2 * bool(flag.papers)),
        FlagKind.OTHER: (1.0, 0),
    }
    scores = {kind: factor * _cue_score(kind, flag) + base for kind, (factor, base) in fit.items()}
    best = max(scores, key=scores.__getitem__)
    return Classification(best if scores[best] >= LIKELY else FlagKind.OTHER, scores[best] >= SURE)


def _has_rival_values(flag: ParsedFlag) -> bool:
    """Whether two figures are values of one thing, and not a change or a stated ratio's inputs."""
    pairs = [
        (one, other)
        for one, other in combinations(flag.figures[:MOST_FIGURES], 2)
        if one.dimension == other.dimension
        and one.value != other.value
        and (one.sense == other.sense or one.dimension in RELATIVE)
        and (one.dimension != "number" or one.value < LARGE_COUNT)
        and not other.comes_from(one)
        and len({one.metric, other.metric} - {None}) < 2
    ]
    return any(not any(follows_from(figure, *pair) for figure in flag.quantities) for pair in pairs)


def _cue_score(kind: FlagKind, flag: ParsedFlag) -> float:
    places = (
        (flag.text[len(flag.problem) :], IN_THE_ADVICE),
        (_VERSION_TAIL.sub("", flag.problem), 1.0),
        (_VERSION_TAIL.sub("", flag.doubt.title), IN_THE_TITLE),
    )
    entry = KIND_CUES.table(kind)
    score = STRONG * sum(_together(pair, flag) for pair in entry["together"])
    for hint in entry["hints"]:
        words = {
            match[0].lower() for match in KIND_CUES.pattern(f"parts.{hint}").finditer(flag.problem)
        }
        score += WEAK * min(2, len(words))
    for strength, weight in (("strong", STRONG), ("weak", WEAK)):
        pattern = KIND_CUES.pattern(f"{kind}.{strength}")
        found = {m[0].lower(): factor for text, factor in places for m in pattern.finditer(text)}
        score += weight * sum(sorted(found.values())[-MOST_CUES:])
    return float(score)


def _together(parts: list[str], flag: ParsedFlag) -> bool:
    """Whether one sentence, with its closing mark since `?` is a cue, holds all the parts."""
    text = flag.problem
    sentences = [text[at : at + len(each) + 1] for at, each in statements(text)]
    return any(
        all(KIND_CUES.pattern(f"parts.{p}").search(each) for p in parts) for each in sentences
    )
