"""A claim and each of its candidates as a row of numbers.

The claim's value plays no part but for its order, which in a long source tells a score from a rate.
Changing anything here, or in the windows, means training again: see training/README.md.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from claimflow.cues import REACH
from claimflow.matching.index import CLOSE, FigureIndex, Floats, unpack
from claimflow.matching.windows import Surroundings
from claimflow.matching.windows import Window as W
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import same_dimension
from claimflow.quantities.figure import Figure
from claimflow.quantities.miscopies import look_alike, same_digits, same_order
from claimflow.quantities.quantity import RATES
from claimflow.records import IN_ABSTRACT

# The windows that are compared: the claim's, then the candidate's.
_PAIRS = [
    (W.BEFORE, W.BEFORE), (W.BEFORE, W.AFTER), (W.AFTER, W.AFTER), (W.AFTER, W.BEFORE),
    (W.LEFT, W.LEFT), (W.LEFT, W.RIGHT), (W.RIGHT, W.RIGHT), (W.RIGHT, W.LEFT),
    (W.CLAUSE, W.CLAUSE), (W.PHRASE, W.PHRASE), (W.OWN, W.OWN), (W.OWN, W.NEAR),
    (W.NEAR, W.OWN), (W.NEAR, W.NEAR), (W.PHRASE, W.SENTENCE), (W.OWN, W.CONTEXT),
    (W.SENTENCE, W.SENTENCE), (W.CONTEXT, W.CONTEXT), (W.SENTENCE, W.PHRASE),
    (W.BASELINE, W.BASELINE), (W.CONDITION, W.CONDITION), (W.NAME, W.NEAR), (W.NAME, W.PHRASE),
    (W.NAME, W.CONTEXT), (W.NUMBER, W.PHRASE), (W.VALUES, W.VALUES), (W.PHRASE, W.ROW),
    (W.PHRASE, W.COLUMN), (W.CONTEXT, W.ROW), (W.CONTEXT, W.COLUMN), (W.CONTEXT, W.NAME),
    (W.CONTEXT, W.NUMBER), (W.SENTENCE, W.SCOPE), (W.NAME, W.SCOPE),
    (W.PHRASE, W.BEFORE), (W.PHRASE, W.AFTER), (W.PHRASE, W.LEFT), (W.PHRASE, W.RIGHT),
    (W.SENTENCE, W.CLAUSE), (W.SENTENCE, W.OWN), (W.NUMBER, W.CONTEXT),
    (W.SENTENCE, W.CONTEXT), (W.SENTENCE, W.ROW), (W.SENTENCE, W.COLUMN),
]  # fmt: skip
_OURS, _THEIRS = np.array(_PAIRS).T
_DESCRIBED = [W.PHRASE, W.OWN, W.SENTENCE, W.NAME, W.NUMBER, W.BASELINE, W.CONDITION, W.VALUES]
_DIMENSIONS = {"number": 0, "ratio": 1, "percent": 2, "points": 3}
_SENSES = {"level": 0, "share": 1, "change": 2}
_MOVES = {None: 0, "up": 1, "better": 2, "down": -1, "worse": -2}
_QUALIFIERS = {None: 0, "about": 1, "average": 2, "at_least": 3, "at_most": 4, "up_to": 5}
_BASELINE = re.compile(
    r"baseline|original|vanilla|before|without|w/o|stock|default|previous|prior|plain|contrast"
    r"|原|之前|此前|[化调练]前|基线|不[用加做带开]|未|没有|默认|去掉",
    re.IGNORECASE,
)


def word_features(
    words: Surroundings, candidates: Sequence[int], competing: Sequence[bool], index: FigureIndex
) -> Floats:
    """For each candidate, how far its windows overlap the claim's, and its lead over its rivals."""
    rarity = index.lexicon.rarity
    weights = {key: rarity.get(key, 1) * words.strength.get(key, 1) for key in words.windows}
    known = [key for key in weights if key in index.keys]
    # Chinese words count through their translations, unless the source has them too.
    unknown = [key for key in weights if key not in index.keys and key.isascii()]

    def weighted(keys: list[str]) -> Floats:
        bits = unpack(np.array([words.windows[key] for key in keys], dtype=np.int32))
        return bits * np.array([weights[key] for key in keys], dtype=np.float32)[:, None]

    ours = weighted(known)
    masks = [[index.windows[at].get(key, 0) for key in known] for at in candidates]
    theirs = unpack(np.array(masks, dtype=np.int32).reshape(len(candidates), len(known)))
    competes = np.array(competing, dtype=bool)
    # A word that few of the candidates have tells more.
    rare = theirs / np.maximum(theirs[competes].sum(axis=0), 1)
    shared = (ours.T @ theirs)[:, _OURS, _THEIRS]
    telling = (ours.T @ rare)[:, _OURS, _THEIRS]
    found, lacking = ours.sum(axis=0), weighted(unknown).sum(axis=0)
    totals = np.array([index.total(at) for at in candidates])
    of_claim = np.concatenate([found[_DESCRIBED], lacking[_DESCRIBED]])
    covered = shared / (totals[:, _THEIRS] + 0.1)
    # A cell is meant where the claim names both its row and its column, the last two pairs.
    headers = [
        covered[:, -2:].min(axis=1),
        covered[:, -2:].sum(axis=1),
        telling[:, -3:].sum(axis=1),
    ]
    of_cell = np.stack(headers, axis=1)
    return np.hstack(
        [
            shared / (found[_OURS] + 0.1),
            covered,
            telling,
            of_cell,
            _lead(np.hstack([shared, of_cell]), competes),
            _lead_among_fellows(telling, [index.source.figures[at] for at in candidates], competes),
            totals[:, _DESCRIBED],
            np.broadcast_to(of_claim, (len(candidates), len(of_claim))),
        ],
        dtype=np.float32,
    )


def telling_words(words: Surroundings, index: FigureIndex) -> dict[str, float]:
    """A claim's own words, in English, each weighed by its rarity."""
    own = (key for key, bits in words.windows.items() if bits & CLOSE)
    return {
        key: index.lexicon.rarity.get(key, 1) * words.strength.get(key, 1) ** 2
        for key in own
        if key[0].isalpha() and (key.isascii() or key in index.keys)
    }


def rank_features(
    relevance: Floats, figures: Sequence[Figure], competing: Sequence[bool]
) -> Floats:
    """A candidate's relevance, against the best of all, and of its own table or of the prose."""
    competes, tables = np.array(competing), np.array([figure.table for figure in figures])
    rivals = relevance * competes
    fellows = (tables[:, None] == tables) * rivals
    best, best_fellow = rivals.max() + 0.01, fellows.max(axis=1) + 0.01
    columns = [
        relevance,
        relevance / best,
        relevance / best_fellow,
        best_fellow / best,
        (rivals > relevance[:, None]).sum(axis=1),
        (fellows > relevance[:, None]).sum(axis=1),
        (fellows == relevance[:, None]).sum(axis=1),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def reading_features(
    claim: Figure,
    words: Surroundings,
    candidates: Sequence[int],
    shortlisted: int,
    index: FigureIndex,
    vocabulary: Vocabulary,
) -> Floats:
    """For each candidate, what the grammar read of it and of the claim, and whether they agree."""
    figures, ours = index.source.figures, claim.quantity
    listed = (figures[at].quantity for at in candidates[:shortlisted])
    place, of_baseline = _place(claim), _speaks_of_baseline(claim)
    of_claim = (
        *_description(claim, place, _names_source(words.windows, index)),
        claim.sentence.isascii(),
        index.source.is_long,
        sum((other.dimension, other.sense) == (ours.dimension, ours.sense) for other in listed),
    )
    rows = []
    for at in candidates:
        figure = figures[at]
        theirs, other_place = figure.quantity, _place(figure)
        rows.append(
            (
                *of_claim,
                *_description(figure, other_place, _names_source(index.windows[at], index)),
                figure.locator in IN_ABSTRACT,
                ours.dimension == theirs.dimension,
                same_dimension(ours, theirs),
                ours.unit == theirs.unit,
                ours.step < ours.scale,
                theirs.step < theirs.scale,
                ours.sense == theirs.sense,
                ours.setting == theirs.setting,
                ours.is_range == theirs.is_range,
                ours.qualifier == theirs.qualifier,
                ours.is_baseline == theirs.is_baseline,
                _MOVES[ours.direction] * _MOVES[theirs.direction],
                place[0] - other_place[0] if place[1] == other_place[1] > 1 else -9,
                _metric_fit(ours, theirs, vocabulary),
                any(metric in theirs.near for metric in ours.metrics),
                _fit(ours.noun[-1:], theirs.noun[-1:]),
                _fit(ours.noun, theirs.noun),
                _fit(ours.measured, theirs.measured),
                _fit(ours.baseline, theirs.baseline),
                _fit(ours.condition, theirs.condition),
                _fit(ours.lacking, theirs.lacking),
                bool(ours.lacking & theirs.own - theirs.lacking),
                bool(theirs.lacking & ours.own - ours.lacking),
                of_baseline == _speaks_of_baseline(figure),
                *_clashes(ours, theirs, vocabulary),
                index.source.is_long and (same_order(ours, theirs) or same_digits(ours, theirs)),
                index.source.is_long and look_alike(ours, theirs),
                index.source.is_long and _decimals(ours) - _decimals(theirs),
            )
        )
    return np.array(rows, dtype=np.float32)


def _lead(values: Floats, competes: np.typing.NDArray[np.bool_]) -> Floats:
    """Each value less the best of its column among the other rivals."""
    contenders = np.vstack([values[competes], np.zeros((2, values.shape[1]), dtype=np.float32)])
    second, best = np.sort(contenders, axis=0)[-2:]
    is_best = (values == best) & competes[:, None]
    return np.asarray(values - np.where(is_best, second, best), dtype=np.float32)


def _lead_among_fellows(
    values: Floats, figures: Sequence[Figure], competes: np.typing.NDArray[np.bool_]
) -> Floats:
    """Each value less the best among the other rivals of its sentence, or of its table."""
    places = np.array([hash(figure.table or figure.sentence) for figure in figures])
    fellows = (places[:, None] == places) & competes & ~np.eye(len(figures), dtype=bool)
    return np.asarray(values - (fellows[:, :, None] * values).max(axis=1), dtype=np.float32)


@lru_cache(maxsize=4096)
def _place(figure: Figure) -> tuple[int, int]:
    """A figure's index among those of its dimension in its sentence or row, and their number."""
    quantity = figure.quantity
    alike = [other for other in figure.neighbours if other.dimension == quantity.dimension]
    return next((at for at, other in enumerate(alike) if other is quantity), 0), len(alike)


def _names_source(windows: dict[str, int], index: FigureIndex) -> bool:
    return any(windows.get(key, 0) & CLOSE for key in index.name_keys)


@lru_cache(maxsize=4096)
def _speaks_of_baseline(figure: Figure) -> bool:
    start = figure.quantity.start
    before = " ".join((*figure.row, *figure.column, figure.sentence[max(0, start - REACH) : start]))
    return bool(_BASELINE.search(before))


def _description(figure: Figure, place: tuple[int, int], names_source: bool) -> tuple[float, ...]:
    quantity = figure.quantity
    return (
        _DIMENSIONS.get(quantity.dimension, len(_DIMENSIONS)),
        _SENSES[quantity.sense],
        _MOVES[quantity.direction],
        _QUALIFIERS[quantity.qualifier],
        quantity.setting,
        quantity.is_baseline,
        quantity.baseline_value is not None,
        quantity.is_range,
        0 if not quantity.metrics else 1 if quantity.inherits_metric else 2,
        bool(figure.table),
        names_source,
        _speaks_of_baseline(figure),
        *place,
    )


def _decimals(quantity: Quantity) -> int:
    return round(-math.log10(quantity.step / quantity.scale or 1))


def _fit(ours: Iterable[str], theirs: Iterable[str]) -> float:
    """The share of terms in common; below 0 where a side has none."""
    one, other = set(ours), set(theirs)
    if not (one and other):
        return -1 if one else -2 if other else -3
    return len(one & other) / math.sqrt(len(one) * len(other))


def _metric_fit(ours: Quantity, theirs: Quantity, vocabulary: Vocabulary) -> int:
    if not (ours.metric and theirs.metric):
        # A unit such as tokens a second names its metric.
        return 5 if ours.dimension == theirs.dimension and ours.dimension in RATES else 1
    if ours.metric == theirs.metric:
        return 5
    if vocabulary.distance(theirs.metric, ours.metric) is not None:
        return 4
    if vocabulary.related(ours.metric, theirs.metric):
        return 3
    return 2 if vocabulary.any_related(ours.metrics, theirs.metrics) else 0


def _clashes(ours: Quantity, theirs: Quantity, vocabulary: Vocabulary) -> tuple[bool, ...]:
    """Whether the candidate has another name of the claim's kind, or a contrasting term."""
    only_ours, only_theirs = ours.own - theirs.own, theirs.own - ours.own
    absent = only_ours - theirs.near
    other_kinds = set(map(vocabulary.kind, only_theirs)) - {None}
    return (
        any(vocabulary.kind(term) in other_kinds for term in only_ours),
        any(map(vocabulary.kind, absent)),
        any(only_theirs & vocabulary.contrasts.get(term, frozenset()) for term in only_ours),
        any(term in vocabulary.contrasts for term in absent),
    )
