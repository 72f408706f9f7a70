"""Finding briefs on disk and reading them into lines."""

import hashlib
import logging
import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from claimflow.briefs import limits
from claimflow.decoding import LINE_END, decode
from claimflow.errors import InputError
from claimflow.model import Problem
from claimflow.records import Brief
from claimflow.saved_reports import is_report
from claimflow.text.folding import COLOUR_CODE

log = logging.getLogger(__name__)

SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", ".docx")

_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Word file",
}
_OTHER_SUFFIXES = (
    ".pdf",
    ".doc",
    ".docm",
    ".rtf",
    ".odt",
    ".pages",
    ".wps",
    ".mht",
    ".mhtml",
    ".eml",
)
_ADVICE = "save the brief as .md, .txt, .html or .docx"
_EMBEDDED_FILE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")

# Hidden files, and the lock files that Word leaves beside an open document.
_NOT_BRIEFS = (".", "~$")


def find_briefs(paths: Iterable[str | Path]) -> tuple[list[Path], list[Problem]]:
    """The named files, and the briefs under the named folders, each once."""
    found: dict[str, Path] = {}
    problems: list[Problem] = []
    for path in map(Path, paths):
        if not os.path.exists(path):
            problems.append(Problem(path=str(path), reason="no such file or folder"))
            continue
        files = sorted(_briefs_under(path, problems)) if path.is_dir() else [path]
        if not files:
            reason = f"the folder holds no brief ({', '.join(SUFFIXES)})"
            problems.append(Problem(path=str(path), reason=reason))
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values()), problems


def read_brief(path: str | Path) -> Brief:
    """Read a file into lines. Raises InputError if it is missing, empty, binary or over a limit."""
    name = str(path)
    data = _read_bytes(name)
    if is_report(Path(path)):
        raise InputError(f"{name}: a report that claimflow wrote, not a brief")
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name}: {what}; {_ADVICE}")
    text = None if data.startswith(b"PK\x03\x04") else decode(data, name)
    unread: list[str] = []
    try:
        if text is None:
            from claimflow.briefs.formats import docx

            text, unread = docx.to_markdown(data)
        lines = _lines(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return Brief(path=name, digest=hashlib.sha256(data).hexdigest(), lines=lines, unread=unread)


def _briefs_under(folder: Path, problems: list[Problem]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        problems.append(Problem(path=str(error.filename), reason=error.strerror or "unreadable"))

    for parent, folders, names in os.walk(folder, onerror=report):
        folders[:] = [name for name in folders if not name.startswith(_NOT_BRIEFS)]
        names = sorted(name for name in names if not name.startswith(_NOT_BRIEFS))
        if others := [name for name in names if name.lower().endswith(_OTHER_SUFFIXES)]:
            more = f" and {len(others) - 1} more like it" if others[1:] else ""
            log.warning("%s%s: not read; %s", Path(parent, others[0]), more, _ADVICE)
        for name in names:
            if name.lower().endswith(SUFFIXES) and not is_report(Path(parent, name)):
                yield Path(parent, name)


def _read_bytes(name: str) -> bytes:
    try:
        if not stat.S_ISREG(os.stat(name).st_mode):
            raise InputError(f"{name}: not a regular file")
        with open(name, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    if len(data) > limits.FILE_BYTES:
        raise InputError(
            f"{name}: larger than {limits.FILE_BYTES >> 20} MiB, the limit for a brief"
        )
    return data


def _lines(text: str) -> list[str]:
    """Split a text into lines within the limits, toward which an embedded image does not count."""
    text = COLOUR_CODE.sub("", text)
    if not text.strip():
        raise InputError("the file is empty")
    if len(_EMBEDDED_FILE.sub("", text)) > limits.CHARACTERS:
        raise InputError(f"over {limits.CHARACTERS:,} characters, the limit for a brief")
    # str.splitlines also breaks at form feeds and separators, which editors do not count.
    lines = re.split(LINE_END, text.rstrip("\r\n"), maxsplit=limits.LINES)
    if len(lines) > limits.LINES:
        raise InputError(f"over {limits.LINES:,} lines, the limit for a brief")
    for number, line in enumerate(lines, 1):
        if len(_EMBEDDED_FILE.sub("", line)) > limits.LINE_CHARACTERS:
            raise InputError(
                f"line {number} is over {limits.LINE_CHARACTERS:,} characters, the limit for a line"
            )
    return lines
