"""The records that the stages pass on. They are private, and may change in any release."""

import datetime as dt
from enum import StrEnum
from typing import Literal

from claimflow.identifiers import JOURNAL, work_of
from claimflow.model import ClaimKind, Evidence, Mention, Record, Status, Verdict

# What a brief holds


IN_ABSTRACT = ("abstract", "title")
"""The locators of a paper's record, as against those of its full text."""


class Brief(Record):
    """A file, decoded. `digest` is of its bytes."""

    path: str
    digest: str
    lines: list[str]
    unread: list[str] = []
    """The parts of the file that are not in `lines`, each a phrase such as `comments`."""


class Ref(Record):
    """A source as the brief cites it.

    `key` is an arXiv id with the cited version if any, a malformed id, a title, an address,
    the name of a source that has no address, or the path of a local note.
    """

    kind: Literal["arxiv", "placeholder", "url", "title", "name", "note"]
    """The kinds are listed from the best source to the worst."""
    key: str

    @property
    def work(self) -> str:
        return work_of(self.key) if self.is_readable else self.key

    @property
    def is_arxiv(self) -> bool:
        """Whether it is looked up on arXiv: an id, sound or not, or a title."""
        return self.kind in ("arxiv", "placeholder", "title")

    @property
    def is_paper(self) -> bool:
        return self.is_arxiv or (self.kind == "url" and JOURNAL.search(self.key) is not None)

    @property
    def is_readable(self) -> bool:
        """Whether the source can be fetched as it is cited."""
        return self.kind in ("arxiv", "url")


class BriefPart(Record):
    """Some lines of a brief, and the sources that they cite. The main source comes first."""

    title: str
    line: int
    last_line: int
    refs: list[Ref] = []

    @property
    def lines(self) -> range:
        return range(self.line, self.last_line + 1)


class Item(BriefPart):
    """One entry of a brief."""


class Citation(Record):
    """One place where a paper is cited. `names` are what stands beside it, surest first."""

    ref: Ref
    mention: Mention
    shown: Mention | None = None
    """Where the words of a link give the id again."""
    names: list[str] = []


class Assertion(Record):
    """A number or a statement, in its sentence, with the sources that it may rest on.

    `sentence[start:end]` is the number or the statement. `context` is what a reader sees
    around it, nearest first: column header, row header, other cells, lead-in. `topic` is the
    title of its item. `refs` holds the likeliest source first, and `notes` local notes' paths.
    """

    mention: Mention
    sentence: str
    start: int
    end: int
    context: list[str] = []
    topic: str = ""
    refs: list[Ref] = []
    notes: list[str] = []
    other_works: list[str] = []
    """The works that a statement's own sentence cites, apart from that of the first of `refs`."""


class FlagText(BriefPart):
    """A flagged doubt as written. `text` is all of it, the heading included."""

    label: str
    text: str


# What the sources hold


class Paper(Record):
    """One version of an arXiv record. Without a version it stands for any."""

    id: str
    version: int | None = None
    title: str
    abstract: str
    authors: list[str] = []
    published: dt.date | None = None
    updated: dt.date | None = None
    categories: list[str] = []
    comment: str | None = None
    latest_version: int | None = None
    withdrawn: str | None = None
    """The notice, if this version or a later one withdraws the paper."""

    def __hash__(self) -> int:
        return hash((self.id, self.abstract))

    @property
    def key(self) -> str:
        """The id, with the version if there is one."""
        return f"{self.id}v{self.version}" if self.version else self.id


class Absent(Record):
    """The answer that there is no such thing, which a service gave whole and more than once."""

    reason: str


class Unavailable(Record):
    """The result of a look-up that could not be made. It is never cached."""

    reason: str


Lookup = Paper | Absent | Unavailable


class Passage(Record):
    """A paragraph or a caption. `locator` says where, such as `abstract` or `§3.2 Setup`."""

    locator: str
    text: str


class Cell(Record):
    """A table cell under its headers, outermost first."""

    text: str
    row: list[str]
    column: list[str]


class Table(Record):
    locator: str
    caption: str
    cells: list[Cell]


class Document(Record):
    """A full text or a web page. `digest` is the hash under which its bytes are kept."""

    source: str
    digest: str
    title: str = ""
    passages: list[Passage]
    tables: list[Table] = []
    links: list[str] = []
    unread: list[str] = []
    """A note for each part that it lacks, such as `not read: Table 2 after row 5,000`."""

    def __hash__(self) -> int:
        return hash(self.digest)


class Need(StrEnum):
    """What more of a source a check may ask for."""

    PAGE = "page"
    FULL_TEXT = "full_text"
    PDF = "pdf"
    EARLIER_VERSIONS = "earlier_versions"


class SourceContent(Record):
    """All that could be read of one cited source.

    `source` is `arxiv:<id>` or an address. With neither paper nor document, `blocked` is the
    status of whatever rests on the source. `reason` says why the document is missing.
    `notes` go onto every verdict that rests on this content.
    """

    source: str
    paper: Paper | None = None
    latest: Paper | None = None
    """The newest version, where the brief's version has since been revised."""
    earlier: list[Paper] | None = None
    """Where the brief names no version: the versions before `paper` that could be read."""
    document: Document | None = None
    blocked: Status | None = None
    reason: str = ""
    notes: list[str] = []
    asked: frozenset[Need] = frozenset()
    """What has been fetched for the source, or tried in vain."""
    miscited: dict[int, str] = {}
    """The lines that cite the source and mean another paper, each with the reason."""
    doubted: frozenset[int] = frozenset()
    """The lines that may mean another paper. The source can only confirm their figures."""

    def evidence(
        self, locator: str, quote: str, marks: tuple[tuple[int, int], ...] = ()
    ) -> Evidence:
        """A quote as evidence. One from a page or a full text names the bytes that were read."""
        document = None if self.paper and locator in IN_ABSTRACT else self.document
        source, digest = (document.source, document.digest) if document else (self.source, None)
        return Evidence(source=source, locator=locator, quote=quote, marks=marks, digest=digest)


# What the checks find


class Correction(Verdict):
    """A contradiction where the right value is known, with the words that would give it."""

    replacement: str


class CheckResult(Record):
    """One mention with its verdict, before repeats are merged.

    `key` says what is asserted, whatever its place or spelling: mentions of one kind with the
    same key and status are one claim, and the claim's id comes from it.
    """

    kind: ClaimKind
    key: str
    text: str
    mentions: list[Mention]
    sentence: str = ""
    source: str | None = None
    verdict: Verdict
    needs: list[tuple[Ref, Need]] = []
    """What could change the verdict, and has not been asked for yet."""


class StoredClaim(Record):
    """A claim that an earlier run found in a brief, as far as it takes to know it again."""

    id: str
    kind: ClaimKind
    text: str
    sentence: str
    mentions: list[Mention]


Contents = dict[Ref, SourceContent]
"""What has been read of each source that a brief cites."""


NOT_ASKED = Unavailable(reason="it was not looked up")
