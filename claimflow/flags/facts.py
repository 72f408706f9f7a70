"""What a brief needs to know from GitHub, and the answers."""

import datetime as dt

from claimflow.model import Record
from claimflow.records import Absent, Unavailable


class Release(Record):
    """A published release, or a bare tag, which has neither a date nor notes."""

    tag: str
    published: dt.date | None = None
    prerelease: bool = False
    notes: str = ""
    tag_only: bool = False


class History(Record):
    """A repository's releases and tags. `complete` is false where the lists were cut short."""

    repository: str
    releases: list[Release]
    complete: bool = True

    @property
    def source(self) -> str:
        return f"github:{self.repository}"


class Repository(Record):
    """`name` is the present `owner/name`, which differs from the one asked for after a move."""

    name: str
    description: str = ""
    archived: bool = False
    empty: bool = False


class Lookups(Record):
    histories: list[str] = []
    repositories: list[str] = []
    searches: list[str] = []


class Facts(Record):
    histories: dict[str, History | Absent | Unavailable] = {}
    repositories: dict[str, Repository | Absent | Unavailable] = {}
    searches: dict[str, list[Repository] | Unavailable] = {}
