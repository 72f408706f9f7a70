"""Documents by content hash: their bytes are kept, and each is parsed once."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from claimflow import __version__
from claimflow.model import Document, Record, Unavailable
from claimflow.sources.cache import write_whole
from claimflow.sources.documents import Content, Unreadable
from claimflow.sources.documents.formats import Format, check_size, format_of, parse
from claimflow.sources.http import Http, Policy

log = logging.getLogger(__name__)

PARSERS = f"{__version__}-1"
HELD_IN_MEMORY = 16


class Receipt(Record):
    """What an address gave when it was last read."""

    digest: str
    form: Format
    content_type: str = ""


@dataclass(frozen=True)
class Stored:
    digest: str
    content: Content

    def as_document(self, source: str) -> Document:
        shared = {name: getattr(self.content, name) for name in ("title", "passages", "tables")}
        return Document(source=source, digest=self.digest, links=self.content.links, **shared)


class DocumentStore:
    def __init__(self, http: Http) -> None:
        self._http = http
        self._cache = http.cache
        self._folder = http.settings.home / "documents"
        self._failures: dict[str, Unavailable] = {}
        self._fetched: dict[str, Receipt] = {}
        self._saved: dict[Path, Receipt] = {}
        self._parsed = lru_cache(HELD_IN_MEMORY)(self._load)

    def from_file(self, path: Path, form: Format) -> Stored | Unavailable:
        """A saved paper or page. It is copied too, since its owner may replace it."""
        if (receipt := self._saved.get(path)) and (stored := self._redeem(receipt)):
            return stored
        if failure := self._failures.get(str(path)):
            return failure
        try:
            check_size(path.stat().st_size, form)
            self._saved[path], stored = self._add(path.read_bytes(), form, "")
        except (OSError, Unreadable) as error:
            cause = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else error
            self._failures[str(path)] = Unavailable(reason=f"the saved file {path.name} {cause}")
            log.warning("%s %s", path, cause)
            return self._failures[str(path)]
        return stored

    def recall(self, key: str, max_age: float) -> Stored | None:
        receipt = self._fetched.get(key) or self._cache.load("receipts", key, Receipt, max_age)
        return self._redeem(receipt) if receipt else None

    def fetch(
        self,
        url: str,
        policy: Policy,
        *,
        key: str,
        max_age: float,
        what: str,
        form: Format | None = None,
        vet: Callable[[str], None] | None = None,
    ) -> Stored | Unavailable:
        """`what` names the document in a reason. `vet` sees the address where redirects ended."""
        with self._cache.lock(f"fetch {hashlib.sha256(key.encode(errors='replace')).digest()[0]}"):
            if found := self._failures.get(key) or self.recall(key, max_age):
                return found
            reply = self._http.get(url, policy=policy)
            if isinstance(reply, Unavailable):
                return self._failures.setdefault(key, reply)
            content_type = reply.headers.get("content-type", "")
            try:
                if reply.status != 200:
                    raise Unreadable(_refusal(reply.status))
                if vet:
                    vet(reply.url)
                form = form or format_of(reply.body, content_type)
                self._fetched[key], stored = self._add(reply.body, form, content_type)
            except Unreadable as error:
                return self._failures.setdefault(key, Unavailable(reason=f"{what} {error}"))
            self._cache.save("receipts", key, self._fetched[key])
            return stored

    def _add(self, data: bytes, form: Format, content_type: str) -> tuple[Receipt, Stored]:
        digest = hashlib.sha256(data).hexdigest()
        receipt = Receipt(digest=digest, form=form, content_type=content_type)
        content = self._cache.load("parsed", _key(receipt), Content) or self._parse(receipt, data)
        try:
            if self._kept(receipt) is None:
                write_whole(self._path(receipt), data)
        except OSError as error:
            log.warning("%s: %s; a document was not kept", self._folder, error.strerror)
        return receipt, Stored(digest, content)

    def _redeem(self, receipt: Receipt) -> Stored | None:
        try:
            return self._parsed(receipt)
        except Unreadable:
            return None

    def _load(self, receipt: Receipt) -> Stored:
        content = self._cache.load("parsed", _key(receipt), Content)
        if content is None:
            if (data := self._kept(receipt)) is None:
                raise Unreadable("is no longer kept")
            content = self._parse(receipt, data)
        return Stored(receipt.digest, content)

    def _parse(self, receipt: Receipt, data: bytes) -> Content:
        content = parse(data, receipt.form, receipt.content_type)
        self._cache.save("parsed", _key(receipt), content)
        return content

    def _kept(self, receipt: Receipt) -> bytes | None:
        try:
            data = self._path(receipt).read_bytes()
        except OSError:
            return None
        return data if hashlib.sha256(data).hexdigest() == receipt.digest else None

    def _path(self, receipt: Receipt) -> Path:
        return self._folder / f"{receipt.digest}.{receipt.form.rpartition('.')[2]}"


def _key(receipt: Receipt) -> str:
    return f"{PARSERS} {receipt.digest} {receipt.form} {receipt.content_type}"


def _refusal(status: int) -> str:
    if status in (401, 402, 403):
        return f"is behind a login, or closed to robots (HTTP {status})"
    return f"{'does not exist' if status in (404, 410) else 'could not be read'} (HTTP {status})"
