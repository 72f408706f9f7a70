"""What came of a run: the name, message and tags that its flow run ends with."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from claimflow.errors import ClaimflowError


class Tag(StrEnum):
    CLEAN = "clean"
    UNCONFIRMED = "nothing-confirmed"
    CONTRADICTED = "contradicted"
    NEEDS_A_PERSON = "needs-a-person"
    UNREADABLE = "unreadable"
    JOBS = "jobs"
    MEASURED = "measured"
    NOT_MEASURED = "not-measured"
    DECLINED = "declined"
    MORNING = "morning"
    IDLE = "idle"


@dataclass(frozen=True)
class Outcome:
    name: str
    message: str
    tags: Sequence[str] = ()
    failed: bool = False

    @classmethod
    def idle(cls, what: str, why: str = "nothing new") -> "Outcome":
        return cls(f"{what}: {why}", "Only the latest idle run of a flow is kept.", [Tag.IDLE])


class RunFailedError(ClaimflowError):
    """The run did nothing of what it was given. `result` is what it has to show all the same."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
