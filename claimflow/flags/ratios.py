"""Whether a stated ratio or change follows from two values."""

from collections.abc import Iterable, Sequence
from itertools import permutations

from claimflow.flags.parsed_flag import ParsedFlag, results
from claimflow.model import Evidence
from claimflow.quantities import Quantity

MOST_INPUTS = 24


def recomputed(
    figure: Quantity, figures: Sequence[Quantity], texts: Iterable[str], flag: ParsedFlag
) -> Evidence | None:
    """From two like values that give the figure; else from the only two that the doubt has."""
    if figure.dimension not in ("ratio", "percent"):
        return None
    pairs = [_input_pairs(text, flag) for text in texts]
    fitting = (pair for found in pairs for pair in found if gives(figure, *pair))
    pair, verdict = next(fitting, None), "as stated"
    if pair is None and len(pairs[0]) == 1 and len(figures) == 1 and figure.dimension == "ratio":
        pair, verdict = pairs[0][0], f"not the stated {figure.text}"
    if pair is None:
        return None
    large, small = pair
    ratio = large.value / small.value
    result = f"{large.text} / {small.text} = {ratio:.3g}"
    if figure.dimension == "percent":
        result += f", which is {figure.text}"
    return Evidence(source="computation", locator=figure.text, quote=f"{result}, {verdict}")


def _input_pairs(text: str, flag: ParsedFlag) -> list[tuple[Quantity, Quantity]]:
    values = [q for q in results(text, flag.vocabulary) if q.dimension != "ratio"]
    return [
        (large, small)
        for large, small in permutations(values[:MOST_INPUTS], 2)
        if large.dimension == small.dimension and large.value > small.value > 0
    ]


def gives(figure: Quantity, large: Quantity, small: Quantity) -> bool:
    """Whether two values give a ratio or a change, within the rounding of all three."""
    if (
        figure.dimension not in ("ratio", "percent")
        or figure.value in (large.value, small.value)
        or large.value <= small.value
        or large.dimension != small.dimension
        or small.interval[0] <= 0
    ):
        return False
    least, most = large.interval[0] / small.interval[1], large.interval[1] / small.interval[0]
    low, high = figure.interval
    if figure.dimension == "ratio":
        return least <= high and low <= most
    if figure.fraction:
        return 100 / most <= high and low <= 100 / least
    rises = least <= 1 + high / 100 and 1 + low / 100 <= most
    return rises or (1 / most <= 1 - low / 100 and 1 - high / 100 <= 1 / least)
