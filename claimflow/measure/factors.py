"""Factors: what the arms of a job differ in, and the flags that set each level on each engine."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from claimflow.cues import FACTORS, package_data
from claimflow.model import Record

EngineName = Literal["vllm", "sglang", "llama.cpp", "endpoint"]
Level = bool | int | float | str

PLACEHOLDER, DRAFT, DRAFT_TOKENS = "{level}", "{draft}", "{draft_tokens}"
USUAL_DRAFT_TOKENS = 3
# argparse takes any start of an option's name for the option.
RESERVED = ("host", "port", "uds", "config", "trust-remote-code", "tools", "ui-mcp-proxy")
_OPENS_A_SOCKET = re.compile(r"(^|-)(host|ports?|addr|address|ip|rpc|endpoints?|mcp-proxy)$|^grpc")
_UNSAFE_ANYWHERE = re.compile(r"trust.?remote|0\.0\.0\.0|://\*|\\", re.IGNORECASE)


def spelled(value: object) -> str:
    """A setting as a person would write it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def parse_level(value: Level) -> Level:
    """The level that a person's spelling stands for."""
    if not isinstance(value, str):
        return value
    switches = {"on": True, "true": True, "off": False, "false": False}
    return int(value) if value.isdecimal() else switches.get(value.lower(), value)


def _pattern(wording: str) -> str:
    try:
        return re.compile(wording).pattern
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None


Wordings = list[Annotated[str, AfterValidator(_pattern)]]


class LevelFlags(Record):
    """The command-line arguments that set one level of a factor on one engine.

    `reports` gives, by dotted path, what the engine's settings say if the flags took effect.
    """

    arguments: list[str] = []
    reports: dict[str, Level] = {}
    own_weights: bool = False
    """The level comes as a checkpoint, which is loaded in place of the job's model."""

    @property
    def needs_draft(self) -> bool:
        return any(DRAFT in argument for argument in self.arguments)


class Factor(Record):
    title: str
    levels: list[Level] = []
    """Those that a job compares, unless the dispute names others."""
    default: Level | None = None
    """The level of an engine that is left alone, and so of a claim that does not say."""
    wordings: Wordings = []
    level_wordings: dict[str, Wordings] = {}
    named_by_levels: bool = False
    """A level's wording is enough to name the factor, as FP8 is for the weights."""
    vague_levels: list[str] = []
    """These give way to any other that is named, as `4-bit` does to AWQ."""
    unlike_vague: list[str] = []
    """Except to these, as `4-bit` does not to INT8."""
    depends_on: str | None = None
    """What a figure depends on, away from the default level, and no job reproduces."""
    needs: str | None = None
    """The factor that must be on for this one to matter."""
    hybrid_only: bool = False
    engines: dict[EngineName, dict[str, LevelFlags]]
    """By level. `any` stands for every other number or word, but not for on or off."""

    @property
    def takes_counts(self) -> bool:
        return not self.level_wordings and any("any" in known for known in self.engines.values())

    def counterpart(self, level: Level) -> Level | None:
        """What a level is compared with, where a claim does not say."""
        if level is False:
            return True
        return next((other for other in self.levels if spelled(other) != spelled(level)), None)

    def definite(self, named: Sequence[Level]) -> list[Level]:
        """The named levels, less `on` and the vague ones where an exact level replaces them."""
        exact = [n for n in named if not isinstance(n, bool) and n not in self.vague_levels]
        vague = self.vague_levels if set(exact).difference(self.unlike_vague) else ()
        return [n for n in named if n not in vague and not (n is True and exact)]

    def compared(self, named: Sequence[Level]) -> list[Level]:
        """The levels that a job compares: those named, filled up to a pair where possible."""
        if len(named) > 1 or not self.levels:
            return sorted(named, key=lambda level: level not in self.levels[:1])
        if named and not isinstance(named[0], bool):
            return [other for other in (self.counterpart(named[0]), named[0]) if other is not None]
        return [True, False] if self.default is True else list(self.levels)

    def flags(
        self,
        engine: EngineName,
        level: Level,
        draft: str = DRAFT,
        draft_tokens: Level = USUAL_DRAFT_TOKENS,
    ) -> LevelFlags | None:
        """The flags that set the engine to a level, or None if it cannot be set to that level."""
        known, word = self.engines.get(engine, {}), spelled(level)
        flags = known.get(word)
        wants_number = any(type(each) is int for each in self.levels)
        is_plain = re.fullmatch(r"\d+" if wants_number else r"\w[\w.+-]*", word, re.ASCII)
        if flags is None and is_plain and not isinstance(level, bool):
            flags = known.get("any")
        if flags is None:
            return None
        return LevelFlags(
            arguments=[
                each.replace(PLACEHOLDER, word)
                .replace(DRAFT_TOKENS, str(draft_tokens))
                .replace(DRAFT, draft)
                for each in flags.arguments
            ],
            own_weights=flags.own_weights,
            reports={key: level if v == PLACEHOLDER else v for key, v in flags.reports.items()},
        )


@cache
def shipped_factors() -> Mapping[str, Factor]:
    return {name: Factor.model_validate(table) for name, table in extended({}).items()}


def extended(tables: Mapping[str, Any], base: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The shipped tables with a user's laid over them: tables merge, and other values replace."""
    merged = dict(package_data(FACTORS) if base is None else base)
    for key, value in tables.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = extended(value, merged[key]) if both_tables else value
    return merged


def require_safe(arguments: Sequence[str]) -> None:
    """Refuse arguments that would take an engine off loopback, or let it run a model's own code."""
    for argument in arguments:
        option = re.split(r"[=.\s]", argument)[0].lower().replace("_", "-")
        name = option.lstrip("-") if re.match(r"--|-[a-z]{3}", option) else None
        is_reserved = name is not None and any(each.startswith(name) for each in RESERVED)
        if is_reserved or _OPENS_A_SOCKET.search(name or "") or _UNSAFE_ANYWHERE.search(argument):
            raise ValueError(
                f"{argument!r} is refused: an engine listens on loopback and runs no remote code"
            )
