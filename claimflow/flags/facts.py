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
    """A GitHub repository. After a move, `name` is the new `owner/name`, not the one asked for."""

    name: str
    description: str = ""
    archived: bool = False
    empty: bool = False


class Lookups(Record):
    """What to ask GitHub for: release histories and repositories by name, and searches."""

    histories: list[str] = []
    repositories: list[str] = []
    searches: list[str] = []


class Facts(Record):
    """GitHub's answers to `Lookups`, each under what was asked."""

    histories: dict[str, History | Absent | Unavailable] = {}
    repositories: dict[str, Repository | Absent | Unavailable] = {}
    searches: dict[str, list[Repository] | Unavailable] = {}
