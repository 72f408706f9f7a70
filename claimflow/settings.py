"""Settings: flags, then `CLAIMFLOW_*` variables, then `claimflow.toml` in the home folder.

pydantic-settings is not used: an error names the flag, variable or file that gave the value, which
it does not keep.
"""

import json
import os
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PrivateAttr,
    SecretStr,
    ValidationError,
)

from claimflow import cues
from claimflow.decoding import read_toml
from claimflow.errors import InputError, first_invalid
from claimflow.identifiers import is_address
from claimflow.rules import Rule
from claimflow.wording import did_you_mean

PREFIX = "CLAIMFLOW_"
FILE_NAME = "claimflow.toml"


def _listed(separators: str) -> BeforeValidator:
    """Let a list be written as JSON, or as one string with separators."""

    def split(value: Any) -> Any:
        if isinstance(value, Path):
            return [value]
        if not isinstance(value, str):
            return value
        if value.lstrip().startswith("["):
            return json.loads(value)
        return [part.strip() for part in re.split(f"[{separators}]", value) if part.strip()]

    return BeforeValidator(split)


def _http(url: str) -> str:
    if not (is_address(url) and urlsplit(url).netloc.strip()):
        raise ValueError("must be an address that starts with http:// or https://")
    return url.rstrip("/")


def _spaced(value: Any) -> Any:
    """Apprise addresses as one string, with spaces between. A comma inside an address stays."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = json.loads(value)
    if isinstance(value, str):
        return re.sub(r",\s*(?=\w+://)", " ", value)
    return " ".join(map(str, value)) or None if isinstance(value, list) else value


def _time_of_day(value: Any) -> str:
    """The time as hours and minutes, from a string or from TOML's own type for times."""
    if not (found := re.fullmatch(r"((?:[01]?[0-9]|2[0-3]):[0-5][0-9])(?::00)?", str(value))):
        raise ValueError("must be a time of day such as 07:30")
    return found[1]


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("must be a time zone such as Asia/Shanghai") from None


def _rule(name: str) -> str:
    if name not in list(Rule):
        raise ValueError(f"{name} is not a rule{did_you_mean(name, Rule)}")
    return name


def _table(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _expanded(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise InputError(f"{path}: no such home folder") from None


# Scheduled runs start in a temporary folder, so no path may stay relative.
Absolute = Annotated[Path, AfterValidator(lambda path: Path(os.path.abspath(_expanded(path))))]
Paths = Annotated[list[Absolute], _listed(os.pathsep + ",")]
ModelName = Annotated[str, AfterValidator(lambda s: os.path.abspath(s) if os.path.isdir(s) else s)]
Url = Annotated[str, AfterValidator(_http)]
StringTable = Annotated[dict[str, str], BeforeValidator(_table)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
ReaderName = Literal["none", "local", "llm"]


@dataclass(frozen=True)
class _RunState:
    """The id of a run, which takes no part in comparing settings."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)


class Settings(BaseModel):
    """The settings of a run. docs/settings.md describes each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    home: Absolute = platformdirs.user_data_path("claimflow")
    sources: Paths = []
    offline: bool = False
    vocabulary: Paths = []
    products: Paths = []
    series: StringTable = {}
    notes: Paths = []
    living: Paths = []
    decisions: Absolute | None = None
    silence: Annotated[list[Annotated[str, AfterValidator(_rule)]], _listed(", ")] = []

    arxiv_api_url: Url = "https://export.arxiv.org/api/query"
    arxiv_url: Url = "https://arxiv.org"
    arxiv_delay: float = Field(3, ge=0, allow_inf_nan=False)
    github_api_url: Url = "https://api.github.com"
    github_token: SecretStr | None = None
    http_retries: int = Field(2, ge=0)
    http_timeout: Seconds = 20
    cache_hours: float = Field(20, ge=0, allow_inf_nan=False)
    fetch_pages: bool = True
    allow_hosts: Annotated[list[str], _listed(", ")] = []

    reader: ReaderName = "none"
    embedding_model: ModelName | None = None
    nli_model: ModelName | None = None
    llm_url: Url | None = None
    llm_model: str | None = None
    llm_key: SecretStr | None = None
    llm_timeout: Seconds = 120
    llm_reply_tokens: int = Field(8192, ge=1)
    llm_extra: Annotated[dict[str, JsonValue], BeforeValidator(_table)] = {}
    llm_max_requests: int = Field(200, ge=0)
    llm_max_tokens: int = Field(400_000, ge=0)

    work_pool: str = "gpu"
    gpu_hours_per_day: float = Field(8, ge=0, allow_inf_nan=False)
    job_attempts: int = Field(3, ge=1)
    job_silence: Seconds = 300
    engines: StringTable = {}

    inbox: Absolute | None = None
    inbox_interval: Seconds = 60
    inbox_settle: float = Field(2, ge=0, allow_inf_nan=False)
    recheck_interval: Seconds = 6 * 3600
    recheck_days: int = Field(90, ge=0)
    dispatch_interval: Seconds = 300
    collect_interval: Seconds = 120
    webhook_url: SecretStr | None = None
    notify: Annotated[SecretStr | None, BeforeValidator(_spaced)] = None
    morning_time: Annotated[str, BeforeValidator(_time_of_day)] = "07:00"
    timezone: Annotated[str, AfterValidator(_time_zone)] = "UTC"
    morning_folder: Absolute | None = None
    keep_runs_days: float = Field(30, ge=1, le=36500)

    _run: _RunState = PrivateAttr(default_factory=_RunState)

    @property
    def run_id(self) -> str:
        """An id that is new at each loading of settings. Copies in other processes keep it."""
        return self._run.id

    @property
    def cache_seconds(self) -> float:
        return self.cache_hours * 3600

    @property
    def cache(self) -> Path:
        """The cache folder, which holds only what can be fetched or computed again."""
        return self.home / "cache"


PATH_FIELDS = (
    *("sources", "vocabulary", "products", "notes", "living", "decisions"),
    *("inbox", "morning_folder"),
)
_in_use: ContextVar[Settings | None] = ContextVar("settings", default=None)


@contextmanager
def using(settings: Settings) -> Iterator[None]:
    """Within the block, `load_settings` starts from these instead of the file and variables."""
    token = _in_use.set(settings)
    try:
        yield
    finally:
        _in_use.reset(token)


def load_settings(**flags: Any) -> Settings:
    """The settings from flags, variables and the file. A flag of None or `[]` is not given."""
    given = {name: value for name, value in flags.items() if value not in (None, [], ())}
    if in_use := _in_use.get():
        return Settings(**(in_use.model_dump(exclude_unset=True) | given))
    variables = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value.strip() and name != cues.VARIABLE
    }
    home = _expanded(given.get("home") or variables.get("home") or Settings().home)
    file = home / FILE_NAME
    saved = _relative_to(home, read_toml(file)) if os.path.isfile(file) else {}
    if "home" in saved:
        raise InputError(f"{file}: home cannot be set in the home folder; set {PREFIX}HOME")

    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for layer, spelling in ((saved, f"{file}: {{}}"), (variables, None), (given, "{}")):
        for name, value in layer.items():
            origins[name] = spelling.replace("{}", name) if spelling else PREFIX + name.upper()
            if name not in Settings.model_fields:
                raise InputError(_unknown(origins[name], name, as_variable=spelling is None))
            values[name] = value
    try:
        return Settings(**values)
    except ValidationError as error:
        invalid = first_invalid(error)
        raise InputError(f"{origins[str(invalid.path[0])]}: {invalid.cause}") from None


def _relative_to(home: Path, saved: Mapping[str, Any]) -> dict[str, Any]:
    def anchored(value: Any) -> Any:
        if isinstance(value, list):
            return [anchored(part) for part in value]
        return home / _expanded(value) if isinstance(value, str) else value

    return {name: anchored(v) if name in PATH_FIELDS else v for name, v in saved.items()}


def _unknown(origin: str, name: str, *, as_variable: bool) -> str:
    spelt = (lambda field: PREFIX + field.upper()) if as_variable else str
    return f"{origin} is not a setting{did_you_mean(name, Settings.model_fields, spelt)}"


def as_variables(settings: Settings) -> dict[str, str]:
    """The variables that give another process the same settings, secrets included."""
    variables = {PREFIX + "HOME": str(settings.home)}
    if wordings := cues.users_file():
        variables[cues.VARIABLE] = os.path.abspath(wordings)
    for name, value in settings.model_dump(mode="json", exclude_unset=True).items():
        secret = getattr(settings, name)
        if isinstance(secret, SecretStr):
            variables[PREFIX + name.upper()] = secret.get_secret_value()
        elif value is not None:
            variables[PREFIX + name.upper()] = (
                value if isinstance(value, str) else json.dumps(value)
            )
    return variables
