"""What the steps of one run share."""

from functools import cached_property
from pathlib import Path

import claimflow
from claimflow import cues
from claimflow.matching.matcher import Model, shipped_model
from claimflow.model import fingerprint
from claimflow.quantities import Vocabulary, load_vocabulary
from claimflow.readers import Reader, open_reader
from claimflow.settings import Settings
from claimflow.sources import Sources, library_stamp

_SHAPE_VERDICTS = {
    "offline", "fetch_pages", "allow_hosts", "series", "arxiv_api_url", "arxiv_url",
    "github_api_url", "reader", "embedding_model", "nli_model", "llm_url", "llm_model",
    "llm_extra", "llm_reply_tokens",
}  # fmt: skip
_CODE = (".py", ".toml", ".json", ".npz")


class RunContext:
    """Each is made on first use, and made anew on the other side of a pickle."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def __reduce__(self) -> tuple[type["RunContext"], tuple[Settings]]:
        return RunContext, (self.settings,)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return load_vocabulary(self.settings.vocabulary)

    @property
    def model(self) -> Model:
        return shipped_model()

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.settings)

    @cached_property
    def reader(self) -> Reader:
        return open_reader(self.settings, self.vocabulary, self.sources.http)

    @cached_property
    def stamp(self) -> str:
        """Changes with all that could give an unchanged brief other verdicts, but the network."""
        package = Path(claimflow.__file__).parent
        # In a clone, flows, tasks and warehouse are links, which rglob does not enter.
        folders = [package, *(path for path in sorted(package.iterdir()) if path.is_symlink())]
        files = [
            *(
                path
                for folder in folders
                for path in sorted(folder.rglob("*"))
                if path.suffix in _CODE
            ),
            *self.settings.vocabulary,
            *self.settings.products,
            self.settings.home / "factors.toml",
            *filter(None, [cues.users_file()]),
        ]
        return fingerprint(
            [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()],
            self.settings.model_dump_json(include=_SHAPE_VERDICTS),
            library_stamp(self.settings),
        )

    def open(self) -> "RunContext":
        """Fail now on a bad library, vocabulary or reader, and not once for every brief."""
        _ = self.reader, self.stamp
        return self
