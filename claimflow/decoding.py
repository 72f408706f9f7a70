"""Text files as people save them."""

import codecs
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from claimflow.errors import InputError

# UTF-32's marks begin with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
_UNMARKED = ("gb18030", "cp950", "big5hkscs", "cp1252", "utf-16-le", "utf-16-be")
_SAMPLE = 32_000
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_LATIN_NEIGHBOURS = re.compile(r"[A-Za-z][\u2e80-\U0003ffff]+[a-z]")


def decode(data: bytes, name: str) -> str:
    """The text of a file's bytes. `name` is for the error."""
    text = _decode(data, name)
    sample = text[:_SAMPLE]
    if "\0" in sample or len(_CONTROLS.findall(sample)) > 2 + len(sample) // 50:
        raise InputError(f"{name}: a binary file, not text")
    return text.lstrip("\ufeff")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def _decode(data: bytes, name: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            try:
                return data[len(mark) :].decode(encoding)
            except UnicodeDecodeError as error:
                at = error.start + len(mark)
                raise InputError(f"{name}: damaged {encoding} text at byte {at}") from error
    if b"\0" in data[:_SAMPLE]:
        if data.count(b"\0") * 100 < len(data) and _mostly_utf8(data):
            line = data.count(b"\n", 0, data.index(b"\0")) + 1
            raise InputError(f"{name}: line {line} holds a NUL byte, as only binary files do")
        return _likeliest(data, name)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if _mostly_utf8(data):
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name}: line {line} is not UTF-8 like the rest; save the file again as UTF-8"
            ) from error
    return _likeliest(data, name)


def _mostly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", errors="ignore")) - damaged
    return sound > 4 * damaged


def _likeliest(data: bytes, name: str) -> str:
    """General detectors confuse GBK with Big5 on a line or two, so score the few that occur."""
    readings = []
    for encoding in _UNMARKED:
        try:
            readings.append(data.decode(encoding))
        except UnicodeDecodeError:
            continue
    best = min(readings, key=_oddness, default=None)
    if best is None or _oddness(best) > 0.25:
        cause = "a binary file, not text" if b"\0" in data else "text in an unknown encoding"
        raise InputError(f"{name}: {cause}; save it as UTF-8")
    return best


def _oddness(text: str) -> float:
    """The share of characters that Chinese or English writing would hardly hold."""
    sample = text[:_SAMPLE]
    odd = sum(_rarity(character) * sample.count(character) for character in set(sample))
    # Read as Chinese, a curly quote or an accent swallows the letter after it.
    swallowed = len(_LATIN_NEIGHBOURS.findall(sample))
    return (odd + swallowed / 2) / max(len(sample), 1)


def _rarity(character: str) -> float:
    if character.isascii():
        return 1 if _CONTROLS.match(character) else 0
    if "\u4e00" <= character <= "\u9fff":
        return 0 if _is_everyday(character) else 1
    if character in "‘’“”–—…×·•→←↑↓±≈≤≥−°€£¥§★☆▲⚠✓\ufe0f\xa0" or "\u3000" <= character <= "\u3011":
        return 0
    if "\uff01" <= character <= "\uff5e":
        return 0
    return 0.6 if unicodedata.category(character) in ("Ll", "So") else 1


def _is_everyday(character: str) -> bool:
    """Both standards put their everyday characters in a first block."""
    simplified = character.encode("gb2312", errors="ignore")
    traditional = character.encode("big5", errors="ignore")
    return b"\xb0" <= simplified < b"\xd8" or b"\xa4" <= traditional < b"\xc7"
