"""A JSONL file of arXiv records, read through an index so that its size hardly matters."""

import io
import json
import logging
import re
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from claimflow.decoding import decode, encoding_of
from claimflow.errors import InputError
from claimflow.model import fingerprint, stamp_of
from claimflow.records import Paper
from claimflow.sources.cache import Cache
from claimflow.sources.records import read_fields, to_paper
from claimflow.text import titles

log = logging.getLogger(__name__)

FORMAT = 3
OFFSET_BITS = 40
MAX_LINE = 5_000_000
MAX_RECODED = 500_000_000
SLOW_TO_INDEX = 100_000_000
SEARCH_WORDS = 2


class RecordFile:
    """A file of records, with an index of three cache entries that start with the file's stamp.

    `ids` is a sorted array of a hash of each id joined to its line's offset. `titles` is a line
    of normalised title and id for each record. `utf-8` is a JSONL copy of any other file.
    """

    def __init__(self, path: Path, cache: Cache) -> None:
        self.path = path
        self._cache = cache
        self._stamp = fingerprint(FORMAT, stamp_of([path])).encode()
        self._built: dict[str, bytes] = {}
        self._recoded = self._part("utf-8")
        self._ids = memoryview(self._part("ids")).cast("Q")

    def versions(self, paper_id: str) -> list[Paper]:
        start = _slot(paper_id)
        end = start + (1 << OFFSET_BITS)
        entries = self._ids[bisect_left(self._ids, start) : bisect_left(self._ids, end)]
        if not entries:
            return []
        with self._open() as file:
            records = []
            for entry in entries:
                file.seek(entry - start)
                try:
                    records.append(read_fields(file.readline(MAX_LINE)))
                except ValueError:
                    raise InputError(f"{self.path}: changed while it was being read") from None
        return [to_paper(fields) for fields in records if fields["id"] == paper_id]

    def titles_like(self, title: str) -> Iterator[tuple[str, str]]:
        """The id and normalised title of each record that has one of `title`'s longest words."""
        lines = self._titles
        for word in sorted(titles.words(title), key=len)[-SEARCH_WORDS:]:
            end = 0
            while (hit := lines.find(word.encode(), end)) >= 0:
                end = lines.index(b"\n", hit)
                known, _, paper_id = lines[lines.rfind(b"\n", 0, hit) + 1 : end].partition(b"\t")
                yield paper_id.decode(), known.decode()

    @cached_property
    def _titles(self) -> bytes:
        return self._part("titles")

    def _part(self, name: str) -> bytes:
        if (part := self._stored(name)) is None:
            with self._cache.lock(f"index {self.path}"):
                if (part := self._stored(name)) is None:
                    self._build()
                    part = self._built[name]
        return part

    def _stored(self, name: str) -> bytes | None:
        if name in self._built:
            return self._built[name]
        data = self._cache.read("library", f"{name} {self.path}")
        return data[len(self._stamp) :] if data and data.startswith(self._stamp) else None

    def _build(self) -> None:
        size = self.path.stat().st_size
        if size > SLOW_TO_INDEX:
            log.warning("%s: indexing %.1f GB; later runs reuse the index", self.path, size / 1e9)
        self._recoded = b""
        with self._open() as file:
            if not _is_utf8_lines(file.read(MAX_LINE)):
                if size > MAX_RECODED:
                    raise InputError(f"{self.path}: a library this large must be JSONL in UTF-8")
                file.seek(0)
                self._recoded = _as_utf8_lines(file.read(), str(self.path))
        self._built = self._scan() | {"utf-8": self._recoded}
        for name, part in self._built.items():
            self._cache.write("library", f"{name} {self.path}", self._stamp + part)

    def _scan(self) -> dict[str, bytes]:
        entries, title_lines, offset = [], bytearray(), 0
        with self._open() as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
                if line.strip():
                    paper_id, title = self._id_and_title(line, number)
                    entries.append(_slot(paper_id) + offset)
                    title_lines += f"{title}\t{paper_id}\n".encode(errors="replace")
                offset += len(line)
        if not entries:
            raise InputError(f"{self.path}: holds no records")
        entries.sort()
        return {"ids": array("Q", entries).tobytes(), "titles": bytes(title_lines)}

    def _id_and_title(self, line: bytes, number: int) -> tuple[str, str]:
        if len(line) == MAX_LINE:
            raise InputError(f"{self.path}:{number}: a line is limited to {MAX_LINE / 1e6:g} MB")
        try:
            fields = read_fields(line)
        except ValueError as error:
            raise InputError(f"{self.path}:{number}: {error}") from None
        return fields["id"], titles.normalise(fields["title"])

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        try:
            with io.BytesIO(self._recoded) if self._recoded else self.path.open("rb") as file:
                yield file
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error


def _is_utf8_lines(opening: bytes) -> bool:
    if re.match(rb"(?:\xef\xbb\xbf)?\s*\[", opening) or re.search(rb"\r[^\n]", opening):
        return False
    return (opening.isascii() and b"\0" not in opening) or encoding_of(opening).startswith("utf-8")


def _as_utf8_lines(data: bytes, name: str) -> bytes:
    """The file as JSON Lines in UTF-8. Each record of a JSON array becomes a line."""
    text = re.sub(r"\r\n?", "\n", decode(data, name))
    if not text.lstrip().startswith("["):
        return text.encode()
    try:
        return "\n".join([*map(json.dumps, json.loads(text)), ""]).encode() or b"\n"
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not a valid JSON array ({error})") from None


def _slot(paper_id: str) -> int:
    return (zlib.crc32(paper_id.encode(errors="replace")) >> 8) << OFFSET_BITS
