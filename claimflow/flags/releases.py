"""A repository's releases in version order, and what their notes say."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from packaging.version import Version

from claimflow.flags.cues import CUES
from claimflow.flags.facts import History, Release
from claimflow.model import Evidence
from claimflow.names import squash
from claimflow.quantities.versions import parse_version, stands_for_version

LONGEST_QUOTE = 300

_TAG = re.compile(r"(?P<prefix>\D*?)[vV]?(?P<version>\d+\.\d[\w.+-]{0,40})")
_PLAIN_PREFIXES = frozenset({"", "release", "releases", "rel", "version"})


class TaggedRelease(NamedTuple):
    version: Version
    release: Release

    @property
    def is_prerelease(self) -> bool:
        return self.release.prerelease or self.version.is_prerelease

    @property
    def dated(self) -> str:
        date = self.release.published
        return f"{self.release.tag} ({date})" if date else self.release.tag

    @property
    def standing(self) -> str:
        if self.release.tag_only:
            return f"a {'pre-release ' if self.is_prerelease else ''}tag without a release"
        return "a pre-release" if self.is_prerelease else "a release"


class ReleaseNote(NamedTuple):
    """A line of release notes."""

    published: TaggedRelease
    text: str


class Timeline:
    """A repository's releases in version order, less other components' tags (`router-v0.2.0`)."""

    def __init__(self, history: History) -> None:
        self.history = history
        own = _PLAIN_PREFIXES | {squash(history.repository.split("/")[-1])}
        self.entries = sorted(
            (
                TaggedRelease(version, release)
                for release in history.releases
                if (tag := _TAG.fullmatch(release.tag))
                and squash(tag["prefix"].rstrip("/@")) in own
                and (version := parse_version(tag["version"]))
            ),
            key=lambda entry: (entry.version, entry.release.tag_only),
        )

    def find(self, version: Version) -> TaggedRelease | None:
        """The release of a version, if there is one. `1.5` also stands for the first of 1.5.x."""
        exact = (entry for entry in self.entries if entry.version == version)
        line = (
            e
            for e in self.entries
            if stands_for_version(version, e.version) and not e.is_prerelease
        )
        return next(exact, None) or next(line, None)

    def before(self, version: Version) -> list[TaggedRelease]:
        return [entry for entry in self.entries if entry.version < version]

    def after(self, version: Version) -> list[TaggedRelease]:
        return [entry for entry in self.entries if entry.version > version]

    def nearest(self, version: Version) -> list[TaggedRelease]:
        return self.before(version)[-1:] + self.after(version)[:1]

    def evidence(self, entry: TaggedRelease) -> Evidence:
        return Evidence(source=self.history.source, locator=entry.standing, quote=entry.dated)

    def quoted(self, note: ReleaseNote) -> Evidence:
        return Evidence(
            source=self.history.source,
            locator=f"release notes of {note.published.release.tag}",
            quote=note.text[:LONGEST_QUOTE],
        )


def notes_of(entries: Iterable[TaggedRelease]) -> Iterator[ReleaseNote]:
    """The lines of the releases' notes, less the sections under a heading such as `Roadmap`."""
    for entry in entries:
        promised = 0  # the level of such a heading, while its section lasts
        for line in entry.release.notes.splitlines():
            level = len(line.lstrip()) - len(line.lstrip().lstrip("#"))
            if level and not 0 < promised < level:
                promised = level if CUES.says("version.promise", line) else 0
            text = line.strip().lstrip("#*-+ ")
            if text and not promised:
                yield ReleaseNote(entry, text)
