"""How well a claim names a cell's table, row and column, beside the others that it could name."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from claimflow.matching.windows import Window, mask
from claimflow.quantities.figure import Figure

Fit = tuple[float, ...]

_NO_FIT = (0.0,) * 6
_AXES = (mask(Window.ROW, Window.COLUMN, Window.SCOPE), mask(Window.ROW), mask(Window.COLUMN))


class Choices:
    """Things of which a claim may name one: the rows of a table, its columns, or the tables."""

    def __init__(self, keys: Mapping[Hashable, set[str]], rarity: Mapping[str, float]) -> None:
        counts = Counter(key for own in keys.values() for key in own)
        # A word that all of them have tells nothing.
        self._telling = {key: math.log(len(keys) / count) for key, count in counts.items()}
        self._keys, self._rarity = keys, rarity

    def fits(self, said: Mapping[str, float]) -> dict[Hashable, Fit]:
        """For each choice, the weight of its words said and unsaid, of others', and its lead."""
        named = {key: said[key] * self._telling[key] for key in said.keys() & self._telling.keys()}
        sums = {
            choice: (
                math.fsum(named[key] for key in keys & named.keys()),
                math.fsum(self._rarity.get(k, 1) * self._telling[k] for k in keys - named.keys()),
            )
            for choice, keys in self._keys.items()
        }
        shares = {choice: own / (own + unsaid + 0.1) for choice, (own, unsaid) in sums.items()}
        scores = {choice: own * (1 + shares[choice]) for choice, (own, _) in sums.items()}
        *_, second, best = sorted([0, *scores.values()])
        total = math.fsum(named.values())
        return {
            choice: (
                *(own, unsaid, total - own, shares[choice]),
                scores[choice] - (second if scores[choice] == best else best),
                scores[choice] / (best + 0.01),
            )
            for choice, (own, unsaid) in sums.items()
        }


class Headers:
    """The words of a source's tables, rows and columns, for scoring which a claim names."""

    def __init__(
        self,
        figures: Sequence[Figure],
        windows: Sequence[Mapping[str, int]],
        rarity: Mapping[str, float],
    ) -> None:
        keys: dict[Hashable, dict[Hashable, set[str]]] = defaultdict(lambda: defaultdict(set))
        for figure, own in zip(figures, windows, strict=True):
            for axis, (among, choice) in zip(_AXES, _places(figure), strict=False):
                keys[among][choice].update(key for key, bits in own.items() if bits & axis)
        self._choices = {among: Choices(found, rarity) for among, found in keys.items()}

    def features(self, said: Mapping[str, float], figures: Sequence[Figure]) -> list[Fit]:
        """For each figure, how well the words `said` name its table, row and column; 0 in prose."""
        wanted = {among for figure in figures for among, _ in _places(figure)}
        fits = {among: self._choices[among].fits(said) for among in wanted}
        rows = []
        for figure in figures:
            found = [fits[among][choice] for among, choice in _places(figure)] or [_NO_FIT] * 3
            table, row, column = found
            both = (*map(min, row[3:], column[3:]), table[-1] * row[-1] * column[-1])
            rows.append((*table, *row, *column, *both))
        return rows


def _places(cell: Figure) -> list[tuple[Hashable, Hashable]]:
    """A cell's table, row and column, each after the group that it is one of. Empty in prose."""
    table = cell.table
    if not table:
        return []
    return [("tables", table), ((table, "rows"), cell.row), ((table, "columns"), cell.column)]
