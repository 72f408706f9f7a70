"""Which files the `--sources` paths name, and what each is."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from claimflow.decoding import read_toml
from claimflow.errors import InputError
from claimflow.identifiers import find_ids, is_address, page_key

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")
PAPER_SUFFIXES = (".html", ".htm", ".pdf")
PAGE_MAP = "sources.toml"
SNIFFED_BYTES = 100_000


@dataclass
class LibraryFiles:
    records: list[Path] = field(default_factory=list)
    papers: dict[str, list[Path]] = field(default_factory=dict)
    """The saved papers by id, with the version if the file's name has one."""
    pages: dict[str, Path] = field(default_factory=dict)
    """The saved pages by `page_key`."""
    maps: list[Path] = field(default_factory=list)

    def __iter__(self) -> Iterator[Path]:
        yield from (*self.records, *self.maps, *self.pages.values())
        for paths in self.papers.values():
            yield from paths


def survey(paths: Iterable[Path]) -> LibraryFiles:
    """The library's files by kind. A named file must be usable; a folder may hold others too."""
    files = LibraryFiles()
    for path in paths:
        try:
            if path.is_dir():
                taken = [_take(file, files, named=False) for file in _walk(path)]
                if not any(taken) and any(path.iterdir()):
                    raise InputError(f"{path}: holds no records, saved papers or {PAGE_MAP}")
            elif not path.is_file():
                raise InputError(f"{path}: no such source library")
            elif not _take(path, files, named=True):
                raise InputError(
                    f"{path}: not a source library: expected JSONL records, a {PAGE_MAP}, "
                    "or a PDF or HTML file named by its arXiv id"
                )
        except OSError as error:
            raise InputError(f"{error.filename or path}: {error.strerror}") from error
    # A page about a paper may have its id in its file name.
    pages = {file.resolve() for url, file in files.pages.items() if not find_ids(url)}
    papers = {
        k: [f for f in saved if f.resolve() not in pages] for k, saved in files.papers.items()
    }
    files.papers = {key: saved for key, saved in papers.items() if saved}
    return files


def _walk(folder: Path) -> Iterator[Path]:
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)


def _take(path: Path, files: LibraryFiles, *, named: bool) -> bool:
    suffix = path.suffix.lower()
    if path.name == PAGE_MAP or (named and suffix == ".toml"):
        files.maps.append(path)
        files.pages = _read_page_map(path) | files.pages
    elif suffix in RECORD_SUFFIXES and (named or _looks_like_records(path)):
        files.records.append(path)
    elif suffix in PAPER_SUFFIXES and (key := key_in_name(path)):
        files.papers.setdefault(key, []).append(path)
    else:
        return False
    return True


def _looks_like_records(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(SNIFFED_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
    if opening.startswith(b"[") and b'"id"' not in opening:
        return False
    first, *later = [opening] if opening.startswith(b"[") else opening.split(b"\n")
    # A faulty first line must not hide the records after it.
    parts = [first, *(line for line in later if b'"id"' in line and path.suffix.lower() != ".json")]
    return any(b'"title"' in one and (b'"abstract"' in one or b'"summary"' in one) for one in parts)


def key_in_name(path: Path) -> str | None:
    """The arXiv id in a file's name. Any separator stands for the slash of an old-style id."""
    name = re.sub(r"(?<=[a-zA-Z])[-_ ]?(?=[0-9]{7}(?![0-9]))", "/", path.stem)
    return next((found.key for found in find_ids(name) if found.valid), None)


def _read_page_map(path: Path) -> dict[str, Path]:
    saved = read_toml(path)
    listed = saved.get("pages", saved)
    if not isinstance(listed, dict):
        raise InputError(f'{path}: pages must be a table of "address" = "file"')
    pages = {}
    for url, name in listed.items():
        if not isinstance(name, str) or not is_address(url):
            raise InputError(f'{path}: under [pages], write "address" = "file"; found {url!r}')
        file = path.parent / name
        if not os.path.isfile(file):
            raise InputError(f"{path}: the saved page {name!r} does not exist")
        pages[page_key(url)] = file
    return pages
