"""Check the claims of research briefs against the sources that they cite."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from claimflow.model import Report

__version__ = "0.2.5"
__all__ = ["verify"]

_Path = str | os.PathLike[str]


def verify(
    path: _Path | Iterable[_Path], *, again: bool = False, dry_run: bool = False, **settings: Any
) -> "Report":
    """Verify briefs or folders, store the verdicts, and return the records of `--format json`.

    Any setting may be a keyword, such as `sources=[...]`, `offline=True` or `home=...`.
    With `dry_run` the warehouse is used and nothing is stored.
    Unreadable files are listed in `errors`; if no file could be read, `InputError` is raised.
    """
    from claimflow.errors import InputError
    from claimflow.flows import start
    from claimflow.pipeline.scratch import scratch_home
    from claimflow.settings import load_settings

    paths = [os.fspath(one) for one in ([path] if isinstance(path, str | os.PathLike) else path)]
    if dry_run:
        with scratch_home(load_settings(**settings)) as scratch:
            report = start.verify(paths, scratch, again=again, is_dry=True)
    else:
        report = start.verify(paths, load_settings(**settings), again=again)
    if report.errors and not report.briefs:
        raise InputError("; ".join(f"{error.path}: {error.reason}" for error in report.errors))
    return report
