"""Jobs that a person writes: TOML files, and the `name=value` settings of an approval."""

import os
import re
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from claimflow.decoding import read_toml
from claimflow.errors import InputError, first_invalid
from claimflow.measure.factors import Factor, extended, shipped_factors
from claimflow.measure.job import CHECKPOINTS, Arm, Hardware, Job, Workload
from claimflow.measure.results import Conditions
from claimflow.model import Record, fingerprint
from claimflow.wording import choices

M = TypeVar("M", bound=BaseModel)

SECTIONS: dict[str, type[Record]] = {"workload": Workload, "hardware": Hardware, "arms": Arm}
WHOLE_JOB = ("model", "restarts", "startup_timeout", "request_timeout", "risk")
ARM_SETTINGS = ("slots", "state_pool", "memory_fraction", "threads", "context_tokens")
NOT_IN_FILES = ("factors", "approval", "finished_arms")
FACTORS_FILE = "factors.toml"
SETTABLE = (*WHOLE_JOB, *Workload.model_fields, *Hardware.model_fields, *ARM_SETTINGS)


class JobSubjects(Record):
    """The flag and the claims that a job file names. A claim's conditions come from its brief."""

    flag: str | None = None
    claims: list[str] = []


class JobFile(JobSubjects):
    id: str
    former_id: str | None = None
    """Stored jobs may have an id that made the names of the arms part of the id."""
    job: Job


def load_factors(home: Path) -> dict[str, Factor]:
    """The shipped factors, extended by the file in the home folder if there is one."""
    path = home / FACTORS_FILE
    own = read_toml(path) if os.path.isfile(path) else {}
    taken = {*Arm.model_fields, *Conditions.model_fields} - shipped_factors().keys()
    for name in own:
        if name in taken or not re.fullmatch(r"[a-z][a-z0-9_]*", name) or hasattr(Conditions, name):
            raise InputError(f"{path}: {name} cannot be the name of a factor")
    return {n: _validated(Factor, table, f"{path}: {n}: ") for n, table in extended(own).items()}


def users_own(factors: Mapping[str, Factor], used: Set[str]) -> dict[str, Factor]:
    """The used factors that a user added or changed, and that must therefore travel with a job."""
    names = sorted(used & factors.keys())
    return {name: factors[name] for name in names if factors[name] != shipped_factors().get(name)}


def read_job_file(path: Path, factors: Mapping[str, Factor]) -> JobFile:
    data = read_toml(path)
    subjects = {key: data.pop(key) for key in JobSubjects.model_fields if key in data}
    if private := [key for key in NOT_IN_FILES if key in data]:
        raise InputError(f"{path}: {private[0]} is not a key")
    listed = data["arms"] if isinstance(data.get("arms"), list) else []
    arms = [arm for arm in listed if isinstance(arm, dict)]
    for table in [data, *arms]:
        if isinstance(model := table.get("model"), str):
            table["model"] = _anchored(model, path.parent)
        if isinstance(program := table.get("executable"), str) and "/" in program:
            table["executable"] = _anchored(program, path.parent)
    for number, arm in enumerate(arms, 1):
        if unknown := [key for key in arm if key not in Arm.model_fields and key not in factors]:
            meant = _meant(("arms", unknown[0]), sorted(factors.keys() - Arm.model_fields.keys()))
            raise InputError(f"{path}: arms[{number}].{unknown[0]} is not a key{meant}")
    if isinstance(named := data.get("checkpoints"), dict):
        named |= {k: _anchored(v, path.parent) for k, v in named.items() if isinstance(v, str)}
    own = users_own(factors, {key for arm in arms for key in arm})
    job = _validated(Job, data | {"factors": own}, f"{path}: ")
    if missing := job.missing_models:
        raise InputError(f"{path}: {missing[0]} is missing")
    return JobFile(
        id=job.experiment(),
        former_id=fingerprint(
            job.model_dump_json(exclude={"question", "risk"}, exclude_defaults=True)
        ),
        job=job,
        **dict(_validated(JobSubjects, subjects, f"{path}: ")),
    )


def _anchored(model: str, folder: Path) -> str:
    """The absolute path of a file in `folder`, or else the name as given. Jobs run elsewhere."""
    is_path = model and os.path.exists(folder / model)
    return os.path.abspath(folder / model) if is_path else model


def name_and_value(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"--set takes name=value, not {setting}")
    return name.strip(), value.strip()


def with_settings(job: Job, settings: Sequence[str]) -> Job:
    """The job with the `name=value` settings applied. An empty value unsets a field.

    A setting of an arm changes the arms that have it, or all arms if none has.
    """
    data = job.model_dump(exclude_none=True)
    checkpoints = {*job.missing_models, *(CHECKPOINTS + level for level in job.checkpoints)}
    settable = (*SETTABLE, *sorted(checkpoints - {"model"}))
    for name, value in map(name_and_value, settings):
        if name not in settable:
            raise InputError(f"{name} cannot be set{choices(name, settable)}")
        if name == "model" or name in checkpoints:
            value = _anchored(value, Path())
        key = name.removeprefix(CHECKPOINTS)
        for holder in _holders(data, name):
            holder.pop(key, None)
            holder.update({key: value} if value else {})
    changed = _validated(Job, data, "")
    for name, value in map(name_and_value, settings):
        if value and name in changed.workload.unused:
            cure = "unset arrival_rate" if changed.workload.arrival_rate else "set an arrival_rate"
            raise InputError(f"{name} has no effect unless you {cure}")
        if value and name == "model" and all(arm.model for arm in changed.arms):
            raise InputError("model has no effect, since each arm names its own")
        if name in ARM_SETTINGS and _set_ups(changed) < _set_ups(job):
            raise InputError(f"{name} cannot be set, since it tells the job's arms apart")
    return changed


def _set_ups(job: Job) -> int:
    """How many different arms a job has, whatever they are called."""
    return len({arm.set_up for arm in job.arms})


def value_of(job: Job, name: str) -> Any:
    """The value of a field that `with_settings` can set."""
    return _holders(job.model_dump(exclude_none=True), name)[0].get(name.removeprefix(CHECKPOINTS))


def _holders(data: dict[str, Any], name: str) -> list[dict[str, Any]]:
    if name.startswith(CHECKPOINTS):
        return [data["checkpoints"]]
    if name in ARM_SETTINGS:
        return [arm for arm in data["arms"] if name in arm] or data["arms"]
    sections = (key for key in ("workload", "hardware") if name in SECTIONS[key].model_fields)
    return [next((data[key] for key in sections), data)]


def _validated(kind: type[M], data: Mapping[str, Any], prefix: str) -> M:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        invalid = first_invalid(error)
        if invalid.kind == "extra_forbidden":
            meant = _meant(invalid.path) if kind is Job else ""
            raise InputError(f"{prefix}{invalid.place} is not a key{meant}") from None
        if invalid.kind == "missing":
            raise InputError(f"{prefix}{invalid.place} is missing") from None
        raise InputError(f"{prefix}{invalid}") from None


def _meant(path: tuple[int | str, ...], factors: Sequence[str] = ()) -> str:
    key, section = str(path[-1]), SECTIONS.get(str(path[0])) if len(path) > 1 else None
    top = [key for key in [*Job.model_fields, *JobSubjects.model_fields] if key not in NOT_IN_FILES]
    if key in top:
        return "; it belongs at the top, before any table"
    if home := next((name for name, kind in SECTIONS.items() if key in kind.model_fields), None):
        return f"; it belongs in {'[[arms]]' if home == 'arms' else f'[{home}]'}"
    return choices(key, [*section.model_fields, *factors] if section else top)
