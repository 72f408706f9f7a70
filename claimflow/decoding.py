"""Reads text, JSON Lines and TOML files in the encodings that people save them in."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from claimflow.errors import InputError, validating

R = TypeVar("R", bound=BaseModel)

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp1252"),
)
LINE_END = r"\r{0,2}\n|\r"
MAX_TOML_BYTES = 16 * 2**20

_NOT_SPACE = re.compile(r"\S")
# What UTF-8's dashes, quotes and × become when one stray byte makes a file pass for Windows-1252.
_MIXED = re.compile("â€|Ã—")


def encoding_of(data: bytes) -> str:
    """The name of the bytes' encoding, or UTF-8 where none fits."""
    # Without the fallback, chardet takes a text that opens with "BM25" for a bitmap.
    import chardet

    found = chardet.detect(
        data, include_encodings=ENCODINGS, max_bytes=len(data) + 1, no_match_encoding="utf-8"
    )
    return (found["encoding"] or "utf-8").lower()


def decode(data: bytes, name: str) -> str:
    """The text of a file's bytes. `name` names the file in an `InputError`."""
    encoding = encoding_of(data)
    if b"\0" in data and not encoding.startswith(("utf-16", "utf-32")):
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError(f"{name}: line {line} holds a NUL byte, as only binary files do")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}: line {line} is not {encoding.upper()} text; save the file again as UTF-8"
        ) from error
    if encoding == "windows-1252" and _MIXED.search(text):
        raise InputError(f"{name}: mixes two encodings; save the file again as UTF-8")
    return text.lstrip("\ufeff")


def read_text(path: Path, max_bytes: int | None = None) -> str:
    try:
        if max_bytes and path.stat().st_size > max_bytes:
            raise InputError(f"{path}: larger than {max_bytes >> 20} MiB, the limit for this file")
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_json_lines(
    path: Path, kind: type[R], problem: str = "", max_bytes: int | None = None
) -> Iterator[tuple[str, R]]:
    """Each line's `file:line` and record. `problem` opens the error for an invalid line."""
    for number, line in enumerate(re.split(LINE_END, read_text(path, max_bytes)), 1):
        if line.strip():
            with validating(f"{path}:{number}: {problem}"):
                record = kind.model_validate_json(line)
            yield f"{path}:{number}", record


def json_values(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """Each JSON value of a text, indented or a line each, with the line on which it begins."""
    start, end, line = 0, 0, 1
    while opening := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, opening.start())
        start = opening.start()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path, MAX_TOML_BYTES), str(path))


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name}: not valid TOML: {error}") from error
