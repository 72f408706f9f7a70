"""The errors that reach a user. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pydantic import ValidationError


class ClaimflowError(Exception):
    """The run itself failed."""

    exit_status = 3


class InputError(ClaimflowError):
    """A file, setting or argument that the user gave cannot be used."""

    exit_status = 2


class WarehouseError(ClaimflowError):
    """The warehouse cannot be opened or written. What it held is unchanged."""


@contextmanager
def writing(path: Path, failure: type[ClaimflowError] = InputError) -> Iterator[None]:
    """Turns the system's refusal to write a file into an error that names it."""
    try:
        yield
    except OSError as error:
        raise failure(f"cannot write {path}: {error.strerror}") from error


class Invalid(NamedTuple):
    """One thing that is wrong with a user's data. `kind` is pydantic's name for it."""

    path: tuple[int | str, ...]
    kind: str
    cause: str

    @property
    def place(self) -> str:
        """The path as a user would write it, such as `arms[2].engine`, counting from 1."""
        steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return "".join(steps).removeprefix(".")

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.path else self.cause


def first_invalid(error: "ValidationError") -> Invalid:
    """The error to report. An unknown key goes first: a misspelt key is also a missing one."""
    first = min(error.errors(), key=lambda entry: entry["type"] != "extra_forbidden")
    return Invalid(first["loc"], first["type"], first["msg"].removeprefix("Value error, "))


@contextmanager
def validating(prefix: str = "") -> Iterator[None]:
    """Turns pydantic's refusal of a user's data into an error that opens with `prefix`."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        raise InputError(f"{prefix}{first_invalid(error)}") from None
