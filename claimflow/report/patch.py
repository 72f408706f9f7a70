"""The fixes of a brief as a unified diff of its bytes, so encoding and line ends stay."""

import difflib
import io
import re
from collections.abc import Iterable

from claimflow.decoding import LINE_END, encoding_of
from claimflow.errors import InputError
from claimflow.model import BriefResult, Edit
from claimflow.text.spans import share_text


def edits_of(brief: BriefResult) -> list[Edit]:
    """The edits of a brief's fixes, without those that overlap: of two such, neither is certain."""
    edits = {edit for claim in brief.claims if claim.fix for edit in claim.fix.edits}
    return [edit for edit in edits if sum(_overlap(edit, other) for other in edits) == 1]


def diff(name: str, data: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits as a unified diff. Raises InputError if the bytes hide the words, as Word's do."""
    if not name.isprintable():
        raise InputError("a diff cannot name this file")
    old, new = (io.BytesIO(one).readlines() for one in (data, _edited(data, edits)))
    # The tab ends a name that holds spaces.
    tab = "\t" if " " in name else ""
    names = (f"{side}/{name}{tab}".encode() for side in "ab")
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, next(names), next(names))
    ending = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + ending for line in lines)


def _edited(data: bytes, edits: Iterable[Edit]) -> bytes:
    # Python's `utf-16` would write this machine's byte order.
    encoding = "utf-16-be" if data.startswith(b"\xfe\xff") else encoding_of(data)
    text = data.decode(encoding, errors="replace")
    if text.encode(encoding, errors="replace") != data:
        raise InputError("a diff cannot change this kind of file")
    first = len(text) - len(text.lstrip("\ufeff"))
    starts = [first, *(end.end() for end in re.finditer(LINE_END, text))]
    for edit in sorted(edits, key=lambda edit: (edit.line, edit.start), reverse=True):
        start = starts[min(edit.line, len(starts)) - 1] + edit.start
        end = start + len(edit.text)
        if text[start:end] != edit.text:
            raise InputError(f"line {edit.line} does not hold {edit.text} as plain text")
        text = text[:start] + edit.replacement + text[end:]
    return text.encode(encoding)


def _overlap(one: Edit, other: Edit) -> bool:
    return one.line == other.line and share_text(one, other)
