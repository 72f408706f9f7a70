"""What every launcher does. An engine's module adds its flags and its control endpoints."""

import contextlib
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, ClassVar

import requests

from claimflow.measure.checkpoints import downloaded_bytes
from claimflow.measure.factors import Level, LevelFlags
from claimflow.measure.hardware import Gpu
from claimflow.measure.job import Arm, Job
from claimflow.measure.process import serving
from claimflow.measure.results import Conditions, JobFault, MeasureError
from claimflow.model import Record
from claimflow.processes import LOOPBACK, free_port
from claimflow.sources.proxies import no_proxy
from claimflow.telemetry import TELEMETRY_OFF

SERVED_NAME = "measured"
# An engine needs none of our secrets. Of the variables that change it, some are kept and recorded.
RECORDED = ("VLLM_", "SGLANG_", "SGL_", "GGML_", "OMP_")
WITHHELD = ("CLAIMFLOW_", "PREFECT_", "GITHUB_TOKEN", "LLAMA_ARG_")
SECRET_ENDINGS = ("_key", "_token", "password", "secret")


@dataclass(frozen=True)
class JobResources:
    """What this machine gives a job: a scratch folder, GPUs, executables, and model files."""

    folder: Path
    gpus: Sequence[Gpu] = ()
    executables: Mapping[str, str] = field(default_factory=dict)
    model_files: Mapping[str, str] = field(default_factory=dict)


class EngineReport(Record):
    """What a running engine says of itself."""

    conditions: Conditions = Conditions()
    settings: dict[str, Any] = {}


class Engine(ABC):
    """One arm's server, for one start."""

    reports_cache: ClassVar[bool] = True
    """Whether a reply that gives no count of cached tokens had none."""

    def __init__(self, arm: Arm, job: Job, resources: JobResources) -> None:
        self.arm, self.job, self.resources = arm, job, resources
        self.model = resources.model_files.get(job.model_of(arm), job.model_of(arm))
        self.url = ""
        self.served_name = SERVED_NAME
        self.headers: dict[str, str] = {}
        self.certificates: str | None = None
        """The file or folder of the certificates to trust, if not the usual ones."""
        self.flags: dict[str, LevelFlags] = {}
        self.conditions: dict[str, Any] = {"engine": arm.engine, "model": job.model_of(arm)}
        """What is known before the start."""

    @abstractmethod
    def started(self) -> contextlib.AbstractContextManager[None]: ...

    @abstractmethod
    def resolved(self) -> EngineReport: ...

    @abstractmethod
    def flush(self) -> bool:
        """Empty the prefix cache, and say whether that worked."""

    def tokenize(self, prompt: str) -> list[int]:
        """The tokens of a request, with its template; none if the engine does not tell."""
        messages = [{"role": "user", "content": prompt}]
        body = {"messages": messages} if self.job.workload.api == "chat" else {"prompt": prompt}
        tokens = self.json("/tokenize", "POST", {"model": self.served_name, **body}).get("tokens")
        return tokens if isinstance(tokens, list) else []

    def ask(
        self, method: str, path: str, timeout: float = 60, body: Any = None
    ) -> requests.Response | None:
        """Send a request to the engine. Returns the reply if its status is 200, or else None."""
        with contextlib.suppress(requests.RequestException):
            if (reply := self.request(method, path, timeout, body)).status_code == 200:
                return reply
        return None

    def request(
        self, method: str, path: str, timeout: float, body: Any = None
    ) -> requests.Response:
        """The engine's reply, past any proxy, as the timed requests go."""
        with requests.Session() as session:
            session.trust_env = False
            return session.request(
                method,
                self.url + path,
                json=body,
                headers=self.headers,
                timeout=timeout,
                allow_redirects=False,
                verify=self.certificates or True,
            )

    def json(self, path: str, method: str = "GET", body: Any = None) -> dict[str, Any]:
        """The object that a control endpoint returns, less any secrets; empty if there is none."""
        with contextlib.suppress(ValueError):
            if (reply := self.ask(method, path, body=body)) is not None:
                data = reply.json(object_hook=without_secrets, parse_constant=str)
                return data if isinstance(data, dict) else {}
        return {}


class Launcher(Engine):
    """An engine that we start ourselves, on a loopback port."""

    program: ClassVar[str]
    variables: ClassVar[Mapping[str, str]] = {}

    def __init__(self, arm: Arm, job: Job, resources: JobResources) -> None:
        super().__init__(arm, job, resources)
        self.executable = self._find_executable()
        self.cards = resources.gpus[: arm.gpus]
        self.flags = job.flags(arm.engine, self.default_levels() | arm.levels)
        self.conditions |= arm.conditions | {"device": "cpu", "gpus": len(self.cards)}
        # Only the engine's own word counts for its version.
        self.conditions.pop("engine_version", None)
        if self.cards:
            card = self.cards[0]
            self.conditions |= {"device": "gpu", "gpu": card.name, "gpu_variant": card.variant}
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        self.command = [
            str(self.executable),
            *self.arguments(),
            *(word for flags in self.flags.values() for word in flags.arguments),
            *(arm.arguments or ()),
            *options({"--host": LOOPBACK, "--port": port}),
        ]

    def _find_executable(self) -> Path:
        arm, known = self.arm, self.resources.executables
        of_version = known.get(f"{arm.engine}@{arm.engine_version}")
        wanted = arm.executable or of_version or known.get(arm.engine, self.program)
        if not (found := shutil.which(os.path.expanduser(wanted))):
            reason = f"the job needs {arm.engine}, and {wanted} is not found"
            raise MeasureError(JobFault.UNFIT, reason)
        return Path(os.path.abspath(found))

    @abstractmethod
    def arguments(self) -> list[str]:
        """The command-line arguments that no factor sets."""

    def default_levels(self) -> dict[str, Level]:
        return {"gpus": len(self.cards) or 1}

    def installed_version(self) -> str | None:
        """The version of the engine's Python package, read without starting the engine."""
        packages = self.executable.resolve().parent.parent.glob("lib/python*/site-packages")
        found = distributions(name=self.program, path=list(map(str, packages)))
        return next((package.version for package in found), None)

    @cached_property
    def environment(self) -> dict[str, str]:
        ours = os.environ | TELEMETRY_OFF
        inherited = {name: value for name, value in ours.items() if not _is_withheld(name)}
        # Engines run helpers, such as ninja, by bare name, and call their own port to warm up.
        path = [str(self.executable.resolve().parent), os.environ.get("PATH", os.defpath)]
        return {
            **inherited,
            **self.variables,
            **dict.fromkeys(("no_proxy", "NO_PROXY"), no_proxy()),
            "PATH": os.pathsep.join(path),
            "CUDA_VISIBLE_DEVICES": ",".join(card.uuid for card in self.cards),
        }

    @property
    def launch_settings(self) -> dict[str, Any]:
        variables = {name: v for name, v in self.environment.items() if name.startswith(RECORDED)}
        return {
            "command": self.command,
            "variables": without_secrets(variables),
            "cards": [card.model_dump() for card in self.cards],
        }

    def started(self) -> contextlib.AbstractContextManager[None]:
        return serving(
            self.command,
            self.environment,
            self.resources.folder,
            self.is_ready,
            self.job.startup_timeout,
            lambda: downloaded_bytes(self.model),
        )

    def is_ready(self) -> bool:
        return self.ask("GET", "/health", timeout=2) is not None


def _is_withheld(variable: str) -> bool:
    return variable.startswith(WITHHELD) or variable.endswith("_API_KEY")


def options(values: Mapping[str, object]) -> list[str]:
    """Options as the words of a command line. True is a bare switch; False and None give none."""

    def words() -> Iterator[str]:
        for option, value in values.items():
            if value is True:
                yield option
            elif value is not None and value is not False:
                yield from (option, str(value))

    return list(words())


def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in settings.items() if not k.lower().endswith(SECRET_ENDINGS)}
