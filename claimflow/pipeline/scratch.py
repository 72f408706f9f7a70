"""A run that uses the warehouse and stores nothing: it works on a copy."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from claimflow.measure.jobfile import FACTORS_FILE
from claimflow.model import Report
from claimflow.settings import Settings
from claimflow.warehouse.database import Warehouse

_SHARED = ("cache", "documents", FACTORS_FILE)


@contextmanager
def scratch_home(settings: Settings) -> Iterator[Settings]:
    """Yield the settings with a temporary home: a copy of the warehouse, and the same cache."""
    with TemporaryDirectory(prefix="claimflow-") as folder:
        home = Path(folder)
        for name in _SHARED:
            if (settings.home / name).exists():
                (home / name).symlink_to(settings.home / name)
        real, copy = Warehouse(settings.home), Warehouse(home)
        if real.store.exists():
            with real.read():
                pass  # brings the snapshot up to date
        copy.store.parent.mkdir()
        with suppress(FileNotFoundError):
            shutil.copyfile(real.snapshot, copy.store)
            shutil.copyfile(copy.store, copy.snapshot)
        yield settings.model_copy(update={"home": home, "notify": None})


def renamed(report: Report, file: Path, name: str) -> Report:
    """The report with `name` wherever it has the path of `file`."""
    written = json.dumps(str(file), ensure_ascii=False)
    return Report.model_validate_json(report.model_dump_json().replace(written, json.dumps(name)))
