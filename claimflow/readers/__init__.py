"""Readers of prose: what a brief says of a source, set beside what the source says."""

from claimflow.quantities import Vocabulary
from claimflow.readers.checking import check_statements, reread_numbers
from claimflow.readers.interface import Reader
from claimflow.readers.llm.reader import LlmReader
from claimflow.readers.local.reader import LocalReader
from claimflow.settings import Settings
from claimflow.sources.http import Http

__all__ = ["Reader", "check_statements", "open_reader", "reread_numbers"]


def open_reader(settings: Settings, vocabulary: Vocabulary, http: Http) -> Reader:
    """The reader that the settings name, with caps for one run. Raises InputError if it fails."""
    match settings.reader:
        case "none":
            return Reader(vocabulary)
        case "llm":
            return LlmReader(settings, vocabulary, http)
        case "local":
            return LocalReader(settings, vocabulary, http.cache)
