"""Why no job can test a dispute. A `require` function raises NoJobError with the reason."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claimflow.conditions import is_count
from claimflow.flags.clauses import blanked
from claimflow.measure import wording
from claimflow.measure.plan import A_CHANGE, NOT_TOLD_APART, Expectation
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import ONE_TO_A_JOB, NoJobError, setups_of
from claimflow.measure.planning.reading import version_of
from claimflow.measure.planning.scope import Scope
from claimflow.measure.verdicts import MOST_WORDS
from claimflow.model import FlagKind
from claimflow.text.sentences import clause_span
from claimflow.wording import listed

OURS = "vLLM, SGLang or llama.cpp"
ONLY_OURS = f"a planned job starts only {OURS}; a job file can load a running server as an endpoint"
NOT_ABOUT_SPEED = {
    FlagKind.VERSION_ADVICE: "releases and their notes settle which version to use",
    FlagKind.MATURITY: "a benchmark cannot show how far a feature is proven in production",
    FlagKind.METHOD_OR_ARTIFACT: "the paper and its code settle a doubt about method",
}


class OutOfReach(NamedTuple):
    """Something that no job starts or varies, and whether the doubt and its passage name it."""

    reason: str
    is_asked: bool
    is_told: bool


def require_a_speed(doubt: Scope, kind: FlagKind, claims: Sequence[Expectation]) -> None:
    """Leaving aside what it grants, the doubt must speak of speed more than of anything else."""
    passage = doubt.about or doubt
    own, quoted = _clauses_in_doubt(doubt)
    text = "\n".join([*own, *quoted])
    speed = len(CUES.pattern("doubt.speed").findall(text))
    if kind in NOT_ABOUT_SPEED and not _is_of_a_speed(doubt, kind, has_speed=bool(speed)):
        raise NoJobError(NOT_ABOUT_SPEED[kind])
    table = CUES.table("unmeasured")
    others = Counter({n: len(CUES.pattern(f"unmeasured.{n}").findall(text)) for n in table})
    # Memory is a usual cause of a speed, and so is at home in a doubt about one.
    others["memory"] -= bool(speed or claims)
    ((other, count),) = others.most_common(1)
    if count >= max(speed, 1):
        raise NoJobError(f"it disputes {other}, and a job measures only speed and caching")
    if not speed and CUES.says("doubt.speed", doubt.plain):
        raise NoJobError("it grants the speed, and doubts something that no job measures")
    is_claimed = any(claim.text in clause for claim in claims for clause in quoted or [claim.text])
    if not (speed or is_claimed or (not quoted and CUES.says("doubt.speed", passage.plain))):
        alone = ", so only a second source can settle it" * (kind is FlagKind.SINGLE_SOURCE)
        raise NoJobError(f"it doubts no speed, cache or concurrency figure of {OURS}{alone}")
    if not speed or CUES.says("beyond.a data set", text):
        require_a_load_of_ours(doubt.whole, claims)


def _is_of_a_speed(doubt: Scope, kind: FlagKind, *, has_speed: bool) -> bool:
    """A doubt about one of our engines may be of another kind only in its wording."""
    passage = doubt.about or doubt
    if passage.cites_a_paper or not passage.engines:
        return False
    has_versions = any(passage.mentioned.get(version_of(e), [])[1:] for e in passage.engines)
    may_be = has_versions or kind is FlagKind.METHOD_OR_ARTIFACT
    return has_speed or (may_be and doubt.about is not None)


def _clauses_in_doubt(doubt: Scope) -> tuple[list[str], list[str]]:
    """Its own, less those that grant something, and those of its passage whose number it quotes."""
    own, numbers = [], set()
    for reading in doubt.readings:
        granted = CUES.pattern("doubt.grants").finditer(reading.plain)
        text = blanked(reading.plain, [clause_span(reading.plain, m.start()) for m in granted])
        kept = (q for q in reading.quantities if text[q.start].strip() and not is_count(q))
        numbers |= {(q.dimension, q.value) for q in kept}
        own.append(text)
    quoted = (
        reading.plain[slice(*clause_span(reading.plain, each.start))]
        for reading in (doubt.about.readings if doubt.about else ())
        for each in reading.quantities
        if (each.dimension, each.value) in numbers
    )
    return own, list(dict.fromkeys(quoted))


def require_a_load_of_ours(scope: Scope, claims: Sequence[Expectation]) -> None:
    has_hit_rate = any(claim.metric == "cached_fraction" for claim in claims)
    if has_hit_rate and "a data set" in scope.beyond:
        raise NoJobError("a hit rate is a property of its traffic, which no job replays")


def out_of_reach(doubt: Scope) -> Iterator[OutOfReach]:
    """Those that the doubt names come first. A user's factor is within reach."""
    asked, passage = doubt.without_factors, doubt.about or doubt
    # A line whose figures are no speeds tells of something else.
    aside = {line for line, found in passage.by_line.items() if any(r.results for r in found)}
    aside -= passage.lines_on_speed
    lines = zip(passage.sentences, passage.without_factors.split("\n"), strict=False)
    told = "\n".join(text for sentence, text in lines if sentence.line not in aside)
    wordings = {"engine.other": f"it is about {{}}, and {ONLY_OURS}"}
    wordings |= {
        f"system.{n}": f"it involves {n}, which no job sets up" for n in CUES.table("system")
    }
    wordings["name.no_factor"] = "claimflow knows no factor for “{}”; a job file can set it"
    for text in (asked, told):
        for name, reason in wordings.items():
            if found := CUES.pattern(name).search(text):
                yield OutOfReach(
                    reason.format(found[0]), CUES.says(name, asked), CUES.says(name, told)
                )


def require_one_system(scope: Scope, claims: Sequence[Expectation]) -> None:
    """Where no factor is in dispute, the figures must be of one set-up of one of our engines."""
    setups = setups_of(claims)
    if any(setup.engine == "other" for setup in setups):
        raise NoJobError(f"it is about another system, and {ONLY_OURS}")
    for name in ("gpu", "model"):
        if scope.mentioned.get(name, [])[1:] and not any(claim.decidable for claim in claims):
            _refuse_two(name)


def require_a_known_cause(claims: Sequence[Expectation]) -> None:
    """Two figures of one source differ in something. If we read no difference, no arm has it."""
    unexplained = [c for c in claims if A_CHANGE in c.beyond or NOT_TOLD_APART in c.unstated]
    if unexplained and len(set(setups_of(unexplained))) == 1:
        words = [f"“{each}”" for each in unexplained[0].unknown[:MOST_WORDS]]
        among = f"; it says {listed(words)}" if words else ""
        raise NoJobError(f"claimflow knows no factor in which its figures differ{among}")


def require_one_job_for(gain: Expectation) -> None:
    """Both sides of a gain must be arms of one job."""
    for name in sorted(gain.varied.intersection(ONE_TO_A_JOB)):
        _refuse_two(name)


def _refuse_two(name: str) -> None:
    raise NoJobError(
        f"its two sides differ in {wording.condition_name(name)}, which the arms of a "
        "planned job share; write a job file for each"
    )
