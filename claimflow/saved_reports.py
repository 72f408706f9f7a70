"""Telling a report that claimflow wrote from a file that a person wrote."""

import re
from pathlib import Path

_OPENING_BYTES = 4096
_TEXT_OPENINGS = (
    rb"No brief to report on\.\s*(?:\Z|.+: not read: |Not shown above:)",
    rb".+:\d+:\d+: .+\n  brief: ",
    rb".+:\d+: flag .+\n  finding: ",
    rb".+: dropped: .+\n  last in: ",
    rb".+: \d+ claims?, \d+ flags?\r?\n  (?:checked|queue): ",
    rb".+: job to approve: .+\n  next: ",
)
_COMPACT_OPENINGS = (
    rb".+:\d+: (?:contradicted|needs_review|not_found): \xc2\xab",  # the bytes of «
    rb"(?>.+: not read: .+\n)*Claims: "
    rb"(?:none|\d+ (?:contradicted|needs review|not|confirmed|accepted|agrees|finding).*)\.\s*\Z",
)
_OPENING = re.compile(
    b"|".join(
        (
            rb"# claimflow report\r?\n",
            rb"\s*<!doctype html>(?s:.*?)<title>claimflow report</title>",
            rb'\{\s*"briefs": \[',
            *_TEXT_OPENINGS,
            *_COMPACT_OPENINGS,
        )
    )
)


def is_report(path: Path) -> bool:
    """Whether the file opens as a report does, in any format. A brief that quotes one does not."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return _OPENING.match(file.read(_OPENING_BYTES)) is not None
    except OSError:
        return False
