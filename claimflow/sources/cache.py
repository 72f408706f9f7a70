"""Files under the home's cache folder. Losing any of them costs time and nothing else."""

import hashlib
import logging
import os
import shutil
import struct
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

log = logging.getLogger(__name__)

FOREVER = float("inf")
LOCK_SECONDS = 600
HEADER = struct.Struct("<dI")  # when written, checksum of the rest

R = TypeVar("R", bound=BaseModel)


def write_whole(path: Path, *parts: bytes) -> None:
    """Writes a file atomically, so that no reader sees a part. A file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            file.writelines(parts)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Cache:
    """Entries by shelf and key. A damaged entry reads as missing; a failed write is skipped."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._warned = False
        self._thread_locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)

    def read(self, shelf: str, key: str, max_age: float = FOREVER) -> bytes | None:
        try:
            with self._path(shelf, key).open("rb") as file:
                written, checksum = HEADER.unpack(file.read(HEADER.size))
                if not abs(time.time() - written) < max_age:
                    return None
                data = file.read()
        except (OSError, struct.error):
            return None
        return data if zlib.crc32(data) == checksum and written else None

    def write(self, shelf: str, key: str, data: bytes) -> None:
        try:
            write_whole(self._path(shelf, key), HEADER.pack(time.time(), zlib.crc32(data)), data)
        except OSError as error:
            if not self._warned:
                log.warning("%s: %s; going on without a cache", self.folder, error.strerror)
            self._warned = True

    def load(self, shelf: str, key: str, model: type[R], max_age: float = FOREVER) -> R | None:
        data = self.read(shelf, key, max_age)
        try:
            return None if data is None else model.model_validate_json(data)
        except ValidationError:
            return None

    def save(self, shelf: str, key: str, record: BaseModel) -> None:
        self.write(shelf, key, record.model_dump_json().encode())

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Exclude other threads, and other processes where a lock file can be made."""
        from filelock import FileLock

        path = self._path("locks", name)
        with self._thread_locks[path], ExitStack() as held:
            with suppress(OSError, NotImplementedError):
                path.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(path, timeout=LOCK_SECONDS))
            yield

    def _path(self, shelf: str, key: str) -> Path:
        name = hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:32]
        return self.folder / shelf / name
