"""The names that users depend on, one to a line, as the claimflow on the path has them."""

import inspect
import json
import re
from contextlib import redirect_stdout
from enum import Enum, EnumType
from importlib import import_module
from io import StringIO
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import typer
from pydantic import BaseModel

import claimflow
from claimflow.cli import app
from claimflow.settings import Settings
from tests.support import query

PUBLIC = {
    "claimflow": ["verify"],
    "claimflow.cli": ["main"],
    "claimflow.errors": ["InputError"],
    "claimflow.settings": ["load_settings"],
    "claimflow.model": [
        "Report", "BriefResult", "Claim", "Verdict", "Mention", "Evidence", "Flag", "Grid",
        "Problem", "Status", "ClaimKind", "FlagKind", "FlagState",
    ],
}  # fmt: skip
FLOWS = {
    "claimflow.flows.scheduled": ["verify_inbox", "recheck"],
    "claimflow.flows.jobs": ["dispatch_jobs", "collect_jobs"],
    "claimflow.flows.verify": ["verify_briefs"],
    "claimflow.flows.backfill": ["backfill"],
    "claimflow.flows.measure": ["measure_job"],
}
PACKAGE = Path(claimflow.__file__).parent
# The keys of these objects are data.
OPEN_OBJECTS = {"labels", "settings", "workload"}


def _members(names_by_module):
    for module, names in names_by_module.items():
        for name in names:
            yield f"{module}.{name}", getattr(import_module(module), name)


def _parameters(name, function):
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        place = f" at {position}" if one.kind is one.POSITIONAL_OR_KEYWORD else ""
        default = "" if one.default is one.empty else f" = {one.default!r}"
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind)
        yield f"{name}({stars or one.name}{default}){place}"


def python():
    for name, member in _members(PUBLIC):
        yield name
        if not inspect.isclass(member):
            yield from _parameters(name, member)
        elif issubclass(member, Enum):
            yield from (f"{name}.{one.name} == {one.value}" for one in member if one == one.value)
        elif issubclass(member, BaseModel):
            yield from (f"{name}.{field}" for field in member.model_fields)
        else:
            yield f"{name} exits with {member.exit_status}"


def flows():
    for name, flow in _members(FLOWS):
        yield f"{name} is named {flow.name}"
        yield from _parameters(name, flow.fn)


def deployments():
    text = (PACKAGE.parent / "prefect.yaml").read_text(encoding="utf-8")
    for name, entry_point in re.findall(r"- name: (\S+)\s+entrypoint: (\S+)", text):
        yield f"{name} runs {entry_point}"


def events():
    """Read from the source, since the module that names them is not public."""
    for file in PACKAGE.glob("*/events.py"):
        yield from re.findall(r'= "(claimflow\.[a-z.]+)"', file.read_text(encoding="utf-8"))


def _choices(command, option):
    """The values of an option whose annotation is an enum or a `Literal`."""
    hint = get_type_hints(inspect.unwrap(command.callback)).get(option.name)
    kinds = (hint, *get_args(hint))
    literals = [value for kind in kinds if get_origin(kind) is Literal for value in get_args(kind)]
    return literals + [m.value for kind in kinds if isinstance(kind, EnumType) for m in kind]


def commands(command=None, name="claimflow"):
    command = command or typer.main.get_command(app)
    yield name
    for position, one in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"{name} argument {position}{'...' if one.nargs < 0 else ''}"
    for one in (p for p in command.params if p.param_type_name == "option"):
        for flag in (*one.opts, *one.secondary_opts):
            yield f"{name} {flag}"
            yield from (f"{name} {flag} {choice}" for choice in _choices(command, one))
    for child, sub in getattr(command, "commands", {}).items():
        yield from commands(sub, f"{name} {child}")


def settings():
    yield from Settings.model_fields


def columns():
    for view, column, type in query(
        "select table_name, column_name, data_type from duckdb_columns() "
        "where table_name in (select view_name from duckdb_views() where not internal)"
    ):
        yield f"{view}.{column} {type}"


def printed(*arguments):
    """What a command prints as JSON. A release's own tests/support.py may lack `cli_here`."""
    with redirect_stdout(StringIO()) as output:
        app([*arguments, "--format", "json"], standalone_mode=False)
    return json.loads(output.getvalue())


def _paths(value, path):
    if isinstance(value, list):
        for one in value:
            yield from _paths(one, f"{path}[]")
    elif isinstance(value, dict):
        for key, one in value.items():
            yield f"{path}.{key}"
            if key not in OPEN_OBJECTS:
                yield from _paths(one, f"{path}.{key}")


def json_fields():
    """Of the warehouse in the home folder, which must hold a job that is done."""
    ((job,),) = query("select job_id from jobs where state = 'done'")
    yield from _paths(printed("report", "/"), "report ")
    yield from _paths(printed("jobs", "show", job), "jobs show ")
    for command in ("review", "flags", "jobs list"):
        yield from _paths(printed(*command.split()), f"{command} ")


PARTS = {
    part.__name__: part
    for part in (python, flows, deployments, events, commands, settings, columns, json_fields)
}
