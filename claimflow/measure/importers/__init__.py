"""Result files of other load generators, in common units."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from claimflow.decoding import json_values, read_text
from claimflow.errors import InputError
from claimflow.measure.given import completed, disagreements
from claimflow.measure.importers import aiperf, bench_serve, guidellm
from claimflow.measure.results import Series
from claimflow.model import Record, fingerprint

IMPORTERS = (
    guidellm.GUIDELLM,
    aiperf.SUMMARY,
    aiperf.REQUESTS,
    bench_serve.SGLANG,
    bench_serve.VLLM,
)
FOREIGN = "not a result file of vllm bench serve, SGLang's benchmark, guidellm or aiperf"


class Imported(Record):
    """One run of a result file. `id` comes from its data, whatever the file's name or layout."""

    id: str
    tool: str
    series: Series
    implied: list[str] = []
    """The conditions that neither the file nor a person gave, such as one card for a named GPU."""


def read_results(path: Path, given: Mapping[str, Any] | None = None) -> list[Imported]:
    """The runs in a result file. `given` are conditions that a person adds to the file's."""
    values = _json_values(read_text(path), path)
    if not values or not all(isinstance(value, dict) for value in values):
        raise InputError(f"{path}: {FOREIGN}")
    importer = next((each for each in IMPORTERS if each.recognises(values[0])), None)
    if importer is None:
        raise InputError(f"{path}: {FOREIGN}")
    try:
        runs = importer.read(values)
        for _, series in runs:
            _require_storable(series)
    except KeyError as error:
        raise InputError(f"{path}: this {importer.tool} result lacks {error}") from None
    except (ValidationError, TypeError, AttributeError, ArithmeticError):
        raise InputError(f"{path}: this {importer.tool} result has a malformed value") from None
    except ValueError as error:
        raise InputError(f"{path}: this {importer.tool} result cannot be used: {error}") from None
    return [_imported(data, series, importer.tool, given or {}, path) for data, series in runs]


def _imported(
    data: Any, series: Series, tool: str, given: Mapping[str, Any], path: Path
) -> Imported:
    own = series.conditions
    if other := disagreements(own, given):
        raise InputError(f"{path}: the file gives {other[0]} as {own.known[other[0]]}")
    conditions = completed(own, given)
    return Imported(
        id=fingerprint(json.dumps(data, sort_keys=True)),
        tool=tool,
        series=series.model_copy(update={"conditions": conditions}),
        implied=[name for name in conditions.known if name not in {*own.known, *given}],
    )


def _require_storable(series: Series) -> None:
    counts = [
        *series.conditions.known.values(),
        series.requests,
        series.failed_requests,
        series.seed,
    ]
    if any(isinstance(count, int) and abs(count) >= 2**63 for count in counts):
        raise OverflowError


def _json_values(text: str, path: Path) -> list[Any]:
    """The JSON values of a text: one, or several as in JSONL. `Infinity` and `NaN` give None."""
    values: list[Any] = []
    try:
        for _, value in json_values(text, json.JSONDecoder(parse_constant=lambda _: None)):
            values.append(value)
    except json.JSONDecodeError as error:
        if values or text.lstrip().startswith("{"):
            raise InputError(f"{path}: cut short or damaged at line {error.lineno}") from None
    except (RecursionError, ValueError):
        return []
    return values
