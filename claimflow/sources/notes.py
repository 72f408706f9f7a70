"""Finding the local notes that a brief cites. Nothing outside the named folders is opened."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath

from claimflow.errors import InputError
from claimflow.identifiers import NOTE_SUFFIXES
from claimflow.records import Unavailable


class NoteFolders:
    """The notes in some folders. A path from a brief is only ever compared with their names."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._files: list[tuple[str, Path]] = []
        self.changed_at = 0.0
        """When a note was last written, added or removed, in seconds since the epoch."""
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"{folder}: the notes are not a folder")
        roots = [folder.resolve() for folder in folders]
        for folder in folders:
            for parent, _, names in os.walk(folder):
                files = (
                    Path(parent, name) for name in names if name.lower().endswith(NOTE_SUFFIXES)
                )
                held = [f for f in files if _is_within(f, roots) and f.is_file()]
                self._files += [(file.relative_to(folder).as_posix(), file) for file in held]
                changes = (path.stat().st_ctime for path in (Path(parent), *held))
                self.changed_at = max(self.changed_at, *changes)

    def find(self, cited: str) -> tuple[str, Path] | Unavailable:
        """The note's name within its folder, and its file. `cited` may add or omit folders."""
        path = PurePath(cited)
        if ".." in path.parts:
            return Unavailable(reason=f"The note {cited} lies outside the folders of notes")
        wanted = path.as_posix()
        alike = [(name, file) for name, file in self._files if wanted.endswith(file.name)]
        fits = (
            [(name, file) for name, file in alike if wanted in (name, file.as_posix())]
            or [(name, file) for name, file in alike if file.as_posix().endswith(f"/{wanted}")]
            or [(name, file) for name, file in alike if _ends_with(wanted, name)]
        )
        if len({file.resolve() for _, file in fits}) == 1:
            return fits[0]
        problem = "could be several files" if fits else "is not in the folders of notes"
        return Unavailable(reason=f"The note {cited} {problem}")


def _is_within(file: Path, roots: Sequence[Path]) -> bool:
    return any(map(Path(os.path.realpath(file)).is_relative_to, roots))


def _ends_with(cited: str, name: str) -> bool:
    """Whether a cited path ends with a note's name, as `team/inbox/a.md` does with `inbox/a.md`."""
    # Chinese runs on into a path with no space.
    before = cited.removesuffix(name)
    if before == cited or cited.startswith("/"):
        return False
    return ("/" in name and before.endswith("/")) or not ("/" in before or before[-1].isascii())
