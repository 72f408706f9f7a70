"""What the steps of one run share."""

from functools import cached_property

from claimflow import cues
from claimflow.briefs import extract, read_brief
from claimflow.errors import InputError
from claimflow.matching.matcher import Model, shipped_model
from claimflow.measure.jobfile import FACTORS_FILE
from claimflow.memory.likeness import ClaimComparer
from claimflow.memory.notes import Note
from claimflow.model import Problem, code_stamp, fingerprint, stamp_of
from claimflow.quantities import Vocabulary, load_vocabulary
from claimflow.readers import Reader, open_reader
from claimflow.records import Unavailable
from claimflow.settings import Settings
from claimflow.sources import Sources, library_stamp
from claimflow.sources.notes import NoteFolders

_SHAPE_VERDICTS = {
    "offline", "fetch_pages", "allow_hosts", "series", "arxiv_api_url", "arxiv_url",
    "github_api_url", "reader", "embedding_model", "nli_model", "llm_url", "llm_model",
    "llm_extra", "llm_reply_tokens", "notes",
}  # fmt: skip


class RunContext:
    """A run's settings and shared resources, each made on first use and anew after a pickle."""

    def __init__(self, settings: Settings, *, remembers: bool = True) -> None:
        """With `remembers` false, each brief is checked as if there were no other."""
        self.settings, self.remembers = settings, remembers
        self._notes: dict[str, Note | Unavailable] = {}

    def __reduce__(self) -> tuple[type["RunContext"], tuple[Settings], dict[str, bool]]:
        return RunContext, (self.settings,), {"remembers": self.remembers}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return load_vocabulary(self.settings.vocabulary)

    @property
    def model(self) -> Model:
        return shipped_model()

    @cached_property
    def comparer(self) -> ClaimComparer:
        return ClaimComparer(self.vocabulary, self.model.lexicon)

    @cached_property
    def notes(self) -> NoteFolders:
        return NoteFolders(self.settings.notes)

    def read_note(self, cited: str) -> Note | Unavailable | None:
        """The cited note, parsed once, or why it cannot be read. None if no notes are set."""
        if self.settings.notes and cited not in self._notes:
            self._notes[cited] = self._parse_note(cited)
        return self._notes.get(cited)

    def _parse_note(self, cited: str) -> Note | Unavailable:
        if isinstance(found := self.notes.find(cited), Unavailable):
            return found
        try:
            return Note(found[0], extract(read_brief(found[1]), self.vocabulary))
        except InputError as error:
            cause = Problem.of(str(found[1]), error).reason
            return Unavailable(reason=f"The note {cited} could not be read: {cause}")

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.settings)

    @cached_property
    def reader(self) -> Reader:
        return open_reader(self.settings, self.vocabulary, self.sources.http)

    @cached_property
    def stamp(self) -> str:
        """A fingerprint of the code, settings and local files that verdicts depend on."""
        files = [
            *self.settings.vocabulary,
            *self.settings.products,
            self.settings.home / FACTORS_FILE,
            *filter(None, [cues.users_file()]),
        ]
        return fingerprint(
            code_stamp(),
            stamp_of(files),
            self.settings.model_dump_json(include=_SHAPE_VERDICTS),
            library_stamp(self.settings),
        )

    def open(self) -> "RunContext":
        """Load the libraries, vocabulary and reader, so that a bad one fails before any brief."""
        _ = self.reader, self.stamp, self.notes
        return self
