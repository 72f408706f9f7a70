"""What `claimflow fix` prints."""

import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from claimflow.cli.output import save
from claimflow.errors import InputError
from claimflow.model import Report, Status
from claimflow.report import patch
from claimflow.report.escape import terminal
from claimflow.wording import plural

log = logging.getLogger(__name__)


def print_fixes(report: Report, piped: Mapping[str, bytes], output: Path | None) -> None:
    """Write the certain fixes as one diff. `piped` holds standard input, by its shown name."""
    files = {b.path: Path(os.path.realpath(b.path)) for b in report.briefs if b.path not in piped}
    base = Path.cwd()
    if not all(file.is_relative_to(base) for file in files.values()):
        base = Path(os.path.commonpath([file.parent for file in files.values()]))
        log.info("apply the diff in %s", base)
    diffs = []
    for brief in report.briefs:
        file = files.get(brief.path)
        try:
            if edits := patch.edits_of(brief):
                name = file.relative_to(base).as_posix() if file else "brief.md"
                diffs.append(
                    patch.diff(name, file.read_bytes() if file else piped[brief.path], edits)
                )
        except InputError as error:
            log.warning("%s: %s; verify lists its fixes", brief.path, error)
        if left := sum(c.status is Status.CONTRADICTED and not c.fix for c in brief.claims):
            log.info("%s: no certain fix for %s", brief.path, plural(left, "contradicted claim"))
    _write(b"".join(diffs), output)


def _write(diff: bytes, output: Path | None) -> None:
    if output:
        save(diff, output)
    elif sys.stdout.isatty():
        print(*map(terminal, diff.decode(errors="replace").splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(diff)
