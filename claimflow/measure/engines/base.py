"""What every launcher does. An engine's module adds its flags and its control endpoints."""

import contextlib
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import requests

from claimflow.measure.hardware import Gpu
from claimflow.measure.job import Arm, Job
from claimflow.measure.process import serving
from claimflow.measure.results import Conditions, JobFault, MeasureError
from claimflow.model import Record
from claimflow.processes import LOOPBACK, free_port

SERVED_NAME = "measured"
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "VLLM_NO_USAGE_STATS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
# An engine needs none of our secrets, and takes no setting that the job does not record.
WITHHELD = ("CLAIMFLOW_", "PREFECT_", "GITHUB_TOKEN", "LLAMA_ARG_")
SECRET_ENDINGS = ("api_key", "_token", "password", "secret")


@dataclass(frozen=True)
class Site:
    """What this machine gives a job: a scratch folder, GPUs, executables, and model files."""

    folder: Path
    gpus: Sequence[Gpu] = ()
    executables: Mapping[str, str] = field(default_factory=dict)
    model_files: Mapping[str, str] = field(default_factory=dict)


class Resolved(Record):
    """What a running engine says of itself."""

    conditions: Conditions = Conditions()
    settings: dict[str, Any] = {}


class Engine(ABC):
    """One arm's server, for one start."""

    reports_cache: ClassVar[bool] = True
    """Whether a reply that gives no count of cached tokens had none."""

    def __init__(self, arm: Arm, job: Job, site: Site) -> None:
        self.arm, self.job, self.site = arm, job, site
        self.model = site.model_files.get(job.model_of(arm), job.model_of(arm))
        self.url = ""
        self.served_name = SERVED_NAME
        self.headers: dict[str, str] = {}

    @abstractmethod
    def started(self) -> contextlib.AbstractContextManager[None]: ...

    @abstractmethod
    def resolved(self) -> Resolved: ...

    @abstractmethod
    def flush(self) -> bool:
        """Empty the prefix cache, and say whether that worked."""

    def ask(self, method: str, path: str, timeout: float = 60) -> requests.Response | None:
        """The reply, if it is a success."""
        with requests.Session() as session, contextlib.suppress(requests.RequestException):
            session.trust_env = False
            reply = session.request(
                method,
                self.url + path,
                headers=self.headers,
                timeout=timeout,
                allow_redirects=False,
            )
            return reply if reply.status_code == 200 else None
        return None

    def json(self, path: str, method: str = "GET") -> dict[str, Any]:
        """The object that a control endpoint returns, less any secrets; empty if there is none."""
        with contextlib.suppress(ValueError):
            if (reply := self.ask(method, path)) is not None:
                data = reply.json(object_hook=without_secrets, parse_constant=str)
                return data if isinstance(data, dict) else {}
        return {}


class Launcher(Engine):
    """An engine that we start ourselves, on a loopback port."""

    program: ClassVar[str]
    ready_path: ClassVar[str] = "/health"
    variables: ClassVar[Mapping[str, str]] = {}

    def __init__(self, arm: Arm, job: Job, site: Site) -> None:
        super().__init__(arm, job, site)
        wanted = os.path.expanduser(site.executables.get(arm.engine, self.program))
        if not (found := shutil.which(wanted)):
            raise MeasureError(
                JobFault.UNFIT, f"the job needs {arm.engine}, and {wanted} is not found"
            )
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        address = options({"--host": LOOPBACK, "--port": port})
        self.command = [os.path.abspath(found), *self.arguments(), *address]

    @abstractmethod
    def arguments(self) -> list[str]: ...

    def started(self) -> contextlib.AbstractContextManager[None]:
        inherited = {name: v for name, v in os.environ.items() if not _is_withheld(name)}
        cards = {"CUDA_VISIBLE_DEVICES": ",".join(gpu.uuid for gpu in self.site.gpus)}
        return serving(
            self.command,
            {**inherited, **NO_TELEMETRY, **self.variables, **cards},
            self.site.folder,
            lambda: self.ask("GET", self.ready_path, timeout=2) is not None,
            self.job.startup_timeout,
        )


def _is_withheld(variable: str) -> bool:
    return variable.startswith(WITHHELD) or variable.endswith("_API_KEY")


def options(values: Mapping[str, object]) -> list[str]:
    """True is a bare switch; False and None leave the option out."""

    def words() -> Iterator[str]:
        for option, value in values.items():
            if value is True:
                yield option
            elif value is not None and value is not False:
                yield from (option, str(value))

    return list(words())


def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in settings.items() if not k.lower().endswith(SECRET_ENDINGS)}
