"""What passes along an edge of the DAG: one value for each brief of a batch."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import Generic, TypeVar

from claimflow.errors import ClaimflowError, InputError
from claimflow.model import Problem
from claimflow.wording import first_few

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")


def label_of(paths: Sequence[str]) -> str:
    """A short list of the files' names, by which a run is named in the Prefect UI."""
    return first_few([PurePath(path).name for path in paths]) or "nothing"


class Batch(Generic[T]):
    """A value for each brief, by position. A brief that fails at one step skips the later ones.

    Neither a dict nor a dataclass, because Prefect walks through those at every task call.
    """

    def __init__(
        self, paths: list[str], values: dict[int, T], problems: dict[int, Problem] | None = None
    ) -> None:
        self.paths = paths
        self.problems = {} if problems is None else problems
        self._values = values

    def __getitem__(self, position: int) -> T:
        return self._values[position]

    def __iter__(self) -> Iterator[T]:
        return (value for _, value in self.items())

    def items(self) -> Iterator[tuple[int, T]]:
        return ((at, value) for at, value in self._values.items() if at not in self.problems)

    def only(self, position: int) -> "Batch[T]":
        return Batch([self.paths[position]], {0: self._values[position]})

    def map(self, step: Callable[[int, T], R]) -> "Batch[R]":
        """Apply `step` to each position and value. A brief that it fails on gets a problem."""
        results = {}
        for at, value in self.items():
            path = self.paths[at]
            try:
                results[at] = step(at, value)
            except InputError as error:
                self.problems[at] = Problem.of(path, error)
            except ClaimflowError:
                raise
            except Exception as error:
                log.exception("%s: a check failed", path)
                reason = f"claimflow failed on this brief: {error!r}"
                self.problems[at] = Problem(path=path, reason=reason, our_fault=True)
        return Batch(self.paths, results, self.problems)
