"""`--output`: which files it may replace, and writing to them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from claimflow.errors import InputError, writing
from claimflow.saved_reports import is_report

if TYPE_CHECKING:
    from claimflow.settings import Settings


def check_output(output: Path | None, settings: "Settings", briefs: Iterable[Path] = ()) -> None:
    """Raise `InputError` if writing there would cost a brief, a source or a file of the home."""
    if output is None or is_report(output):
        return
    if what := _protected(Path(os.path.realpath(output)), settings, briefs):
        raise InputError(f"--output: {output} is {what}, and would be overwritten")


def _protected(target: Path, settings: "Settings", briefs: Iterable[Path]) -> str | None:
    from claimflow.briefs.files import SUFFIXES
    from claimflow.sources.library_files import RECORD_SUFFIXES

    def is_in(places: Iterable[Path]) -> bool:
        return any(target.is_relative_to(os.path.realpath(place)) for place in places)

    is_reserved = target.suffix.lower() in (".duckdb", ".wal", ".toml", ".db", ".lock")
    if is_in([settings.home]) and (target.is_file() or is_reserved):
        return "a file of claimflow's home folder"
    if not target.is_file():
        return None
    if any(brief.is_file() and brief.samefile(target) for brief in briefs):
        return "one of the briefs"
    if is_in([*settings.sources, *settings.vocabulary, *settings.products, *settings.notes]):
        return "one of the sources"
    if settings.decisions and is_in([settings.decisions]):
        return "the file of rulings"
    if target.suffix.lower() in SUFFIXES and target.stat().st_size:
        return "not an earlier report, but may be a brief"
    if target.suffix.lower() in (*RECORD_SUFFIXES, ".toml", ".pdf") and target.stat().st_size:
        return "not an earlier report, but may hold sources, rulings or settings"
    return None


def write_output(text: str, output: Path | None) -> None:
    if output is None:
        print(text)
    else:
        save(f"{text}\n".encode(errors="replace"), output)


def save(data: bytes, output: Path) -> None:
    """Write in place, and not by renaming a draft, since the output may be a pipe or a device."""
    with writing(output):
        output.write_bytes(data)
