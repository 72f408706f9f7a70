"""`Content`, which every parser of documents returns, and the error that it raises."""

from claimflow.model import Record
from claimflow.records import Passage, Table

ABSTRACT = "abstract"
CUT_OFF = "whatever follows the point where it breaks off"


class Unreadable(Exception):
    """The bytes hold no text worth judging against. The message completes "it ..."."""


class Content(Record):
    """A document apart from where it came from. `unread` names the parts that it lacks."""

    title: str = ""
    passages: list[Passage] = []
    tables: list[Table] = []
    links: list[str] = []
    unread: list[str] = []

    @property
    def abstract(self) -> str:
        return " ".join(passage.text for passage in self.passages if passage.locator == ABSTRACT)
