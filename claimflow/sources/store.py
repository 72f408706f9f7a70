"""Documents by content hash: their bytes are kept, and each is parsed once."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import get_args

from claimflow.model import Record, code_stamp, fingerprint
from claimflow.records import Document, Unavailable
from claimflow.sources.cache import FOREVER, write_whole
from claimflow.sources.documents.content import Content, Unreadable
from claimflow.sources.documents.formats import Format, check_size, format_of, format_of_file, parse
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http, Reply
from claimflow.sources.stand_ins import is_cut_off, is_replaced

log = logging.getLogger(__name__)

PARSER_LIBRARIES = ("chardet", "lxml", "markdown-it-py", "pypdfium2", "w3lib")
# An outage or a botched deployment is over by then, so what is still served is the page.
DOUBT_SECONDS = 3 * 24 * 3600
HELD_IN_MEMORY = 16


class Receipt(Record):
    """What an address gave when it was last read."""

    digest: str
    form: Format
    content_type: str = ""


@dataclass(frozen=True)
class StoredDocument:
    digest: str
    content: Content

    def as_document(self, source: str, *also_unread: str) -> Document:
        notes = [f"not read: {part}" for part in (*self.content.unread, *also_unread)]
        fields = dict(self.content) | {"unread": notes}
        return Document(source=source, digest=self.digest, **fields)


class DocumentStore:
    def __init__(self, http: Http) -> None:
        self._cache = http.cache
        self._folder = http.settings.home / "documents"
        self._failures: dict[str, Unavailable] = {}
        self._fetched: dict[str, Receipt] = {}
        self._saved: dict[Path, Receipt] = {}
        self._parsed = lru_cache(HELD_IN_MEMORY)(self._load)

    def from_file(self, path: Path) -> StoredDocument | Unavailable:
        """A saved paper or page, parsed. Its bytes are kept too, since its owner may replace it."""
        if (receipt := self._saved.get(path)) and (stored := self._redeem(receipt)):
            return stored
        if failure := self._failures.get(str(path)):
            return failure
        try:
            form = format_of_file(path)
            check_size(path.stat().st_size, form)
            self._saved[path], stored = self._add(path.read_bytes(), form, "")
        except (OSError, Unreadable) as error:
            cause = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else error
            self._failures[str(path)] = Unavailable(reason=f"the saved file {path.name} {cause}")
            log.warning("%s %s", path, cause)
            return self._failures[str(path)]
        return stored

    def recall(self, key: str, max_age: float) -> StoredDocument | None:
        receipt = self._fetched.get(key) or self._cache.load("receipts", key, Receipt, max_age)
        return self._redeem(receipt) if receipt else None

    def by_digest(self, digest: str) -> StoredDocument | None:
        """The document that some evidence was quoted from."""
        if fetched := self.recall(digest, FOREVER):
            return fetched
        receipts = (Receipt(digest=digest, form=form) for form in get_args(Format))
        return next(filter(None, map(self._redeem, receipts)), None)

    def fetch(
        self,
        key: str,
        download: Callable[[], Reply],
        *,
        max_age: float,
        what: str,
        form: Format | None = None,
        fits: Callable[[Content], bool] | None = None,
    ) -> StoredDocument | Unavailable:
        """The document under `key`: the stored copy if it is fresh, else a download.

        `download` may raise `Fault`. `what` names the document in a reason. `fits` tells it from
        another document. Without `fits`, its last good copy does.
        """
        with self._cache.lock(f"fetch {hashlib.sha256(key.encode(errors='replace')).digest()[0]}"):
            if failure := self._failures.get(key):
                return failure
            if (found := self.recall(key, max_age)) and (not fits or fits(found.content)):
                return found
            try:
                reply = download()
            except Fault as fault:
                return self._failures.setdefault(key, Unavailable(reason=str(fault)))
            content_type = reply.headers.get("content-type", "")
            try:
                if reply.status != 200:
                    raise Unreadable(_refusal(reply.status))
                form = form or format_of(reply.body, content_type)
                receipt, stored = self._add(reply.body, form, content_type)
                if not fits:
                    self._refuse_if_degraded(key, reply.body, stored.content)
                elif not fits(stored.content):
                    raise Unreadable("is another document")
            except Unreadable as error:
                return self._failures.setdefault(key, Unavailable(reason=f"{what} {error}"))
            self._fetched[key] = receipt
            self._cache.save("receipts", key, receipt)
            self._cache.save("receipts", receipt.digest, receipt)
            self._cache.write("doubted", key, b"")
            return stored

    def _refuse_if_degraded(self, key: str, data: bytes, content: Content) -> None:
        """Raises `Unreadable`, for `DOUBT_SECONDS`, if a page lost much of its last good copy."""
        receipt = self._cache.load("receipts", key, Receipt)
        if not receipt or not (earlier := self._redeem(receipt)):
            return
        cut_off = is_cut_off(data, self._kept_bytes(receipt) or b"")
        if not cut_off and not is_replaced(content, earlier.content):
            return
        if not self._cache.read("doubted", key):
            self._cache.write("doubted", key, b"yes")
        elif not self._cache.read("doubted", key, DOUBT_SECONDS):
            return
        raise Unreadable("is cut off" if cut_off else "no longer shows the text that it had")

    def _add(self, data: bytes, form: Format, content_type: str) -> tuple[Receipt, StoredDocument]:
        digest = hashlib.sha256(data).hexdigest()
        receipt = Receipt(digest=digest, form=form, content_type=content_type)
        content = self._cache.load("parsed", _key(receipt), Content) or self._parse(receipt, data)
        try:
            if self._kept_bytes(receipt) is None:
                write_whole(self._path(receipt), data)
        except OSError as error:
            log.warning("%s: %s; a document was not kept", self._folder, error.strerror)
        return receipt, StoredDocument(digest, content)

    def _redeem(self, receipt: Receipt) -> StoredDocument | None:
        try:
            return self._parsed(receipt)
        except Unreadable:
            return None

    def _load(self, receipt: Receipt) -> StoredDocument:
        content = self._cache.load("parsed", _key(receipt), Content)
        if content is None:
            if (data := self._kept_bytes(receipt)) is None:
                raise Unreadable("is no longer kept")
            content = self._parse(receipt, data)
        return StoredDocument(receipt.digest, content)

    def _parse(self, receipt: Receipt, data: bytes) -> Content:
        content = parse(data, receipt.form, receipt.content_type)
        self._cache.save("parsed", _key(receipt), content)
        return content

    def _kept_bytes(self, receipt: Receipt) -> bytes | None:
        try:
            data = self._path(receipt).read_bytes()
        except OSError:
            return None
        return data if hashlib.sha256(data).hexdigest() == receipt.digest else None

    def _path(self, receipt: Receipt) -> Path:
        return self._folder / f"{receipt.digest}.{receipt.form.rpartition('.')[2]}"


@cache
def parsers_stamp() -> str:
    """A fingerprint of the code, ours or a library's, that turns bytes into a `Content`."""
    return fingerprint(code_stamp(), *map(version, PARSER_LIBRARIES))


def _key(receipt: Receipt) -> str:
    return f"{parsers_stamp()} {receipt.digest} {receipt.form} {receipt.content_type}"


def _refusal(status: int) -> str:
    if status in (401, 402, 403):
        return f"is behind a login, or closed to robots (HTTP {status})"
    return f"{'does not exist' if status in (404, 410) else 'could not be read'} (HTTP {status})"
