"""Why no job can test a dispute. A `require` function raises NoJobError with the reason."""

from collections import Counter
from collections.abc import Sequence

from claimflow.conditions import condition_name
from claimflow.cues import Cues
from claimflow.measure.plan import A_CHANGE, NOT_TOLD_APART, Expectation
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import ONE_TO_A_JOB, NoJobError, setups_of
from claimflow.measure.planning.scope import SetupScope
from claimflow.measure.planning.sentence import SetupSentence
from claimflow.model import FlagKind
from claimflow.text.sentences import clause_span
from claimflow.text.spans import blanked

OURS = "vLLM, SGLang or llama.cpp"
ONLY_OURS = f"a planned job starts only {OURS}; a job file can load a running server as an endpoint"
NOT_ABOUT_SPEED = {
    FlagKind.VERSION_ADVICE: "releases and their notes settle which version to use",
    FlagKind.MATURITY: "a benchmark cannot show how far a feature is proven in production",
    FlagKind.METHOD_OR_ARTIFACT: "the paper and its code settle a doubt about method",
}


def require_a_speed(
    doubt: SetupScope,
    context: SetupScope,
    kind: FlagKind,
    disputed: str,
    claims: Sequence[Expectation],
) -> None:
    """Raise NoJobError unless the nearest words that name a measure speak mostly of speed."""
    passage = doubt.passage or doubt
    measures = _measures(subject := _subject(doubt, context))
    speed = measures.pop("speed", 0)
    has_paper = doubt.cites_a_paper or passage.cites_a_paper
    # A doubt about a speed may be of another kind only in its wording.
    is_settled_by_reading = has_paper or not (
        (speed and disputed) or kind is FlagKind.METHOD_OR_ARTIFACT
    )
    if kind in NOT_ABOUT_SPEED and is_settled_by_reading:
        raise NoJobError(NOT_ABOUT_SPEED[kind])
    # Memory is a usual cause of a speed, and so is at home in a doubt about one.
    measures["memory"] -= bool(speed)
    # Training has speeds of its own.
    measures["training"] *= 1 + speed
    ((other, count),) = measures.most_common(1)
    if count >= max(speed, 1):
        raise NoJobError(f"it disputes {other}, and a job measures only speed and caching")
    if CUES.says("doubt.speed", doubt.plain) and "speed" not in _measures(_in_doubt(doubt)):
        raise NoJobError("it grants the speed, and doubts something that no job measures")
    if not speed and (subject or not claims):
        alone = ", so only a second source can settle it" if kind is FlagKind.SINGLE_SOURCE else ""
        raise NoJobError(f"it doubts no speed, cache or concurrency figure of {OURS}{alone}")
    if not disputed or CUES.says("beyond.a data set", doubt.plain):
        require_a_load_of_ours(doubt.whole, claims)


def _measures(text: str) -> Counter[str]:
    lists = {name: f"unmeasured.{name}" for name in CUES.table("unmeasured")}
    lists["speed"] = "doubt.speed"
    return +Counter({name: len(CUES.pattern(each).findall(text)) for name, each in lists.items()})


def _in_doubt(scope: SetupScope) -> str:
    return "\n".join(map(_ungranted, scope.parsed))


def _ungranted(sentence: SetupSentence) -> str:
    """A sentence's text with blanks for the clauses that grant a point.

    A clause that grants, and names no measure, grants all that came before it.
    """
    text = sentence.plain
    for match in CUES.pattern("doubt.grants").finditer(sentence.plain):
        start, end = clause_span(sentence.plain, match.start())
        if not CUES.says("doubt.asks", sentence.plain[start : match.end()]):
            text = blanked(text, [(start if _measures(text[start:end]) else 0, end)])
    return text


def _subject(doubt: SetupScope, context: SetupScope) -> str:
    """The text in doubt: the doubt and the clauses it quotes, or else the nearest telling line."""
    own = _in_doubt(doubt)
    numbers = {
        (each.dimension, each.value)
        for sentence in doubt.parsed
        for each in sentence.quantities
        if each.text in own and not each.is_count
    }
    quoted = (
        sentence.plain[slice(*clause_span(sentence.plain, each.start))]
        for sentence in (doubt.passage.parsed if doubt.passage else ())
        for each in sentence.quantities
        if (each.dimension, each.value) in numbers
    )
    if _measures(text := "\n".join([own, *dict.fromkeys(quoted)])):
        return text
    passage = (doubt.passage or context).lines
    for line in sorted(context.by_line, key=lambda n: (n not in passage, abs(doubt.lines[0] - n))):
        sentences = context.by_line[line]
        text = "\n".join(map(_ungranted, sentences))
        # What is claimed without a number or a setting is of something that we have no word for.
        is_told = any(each.spans for each in sentences) or any(map(str.isdigit, text))
        is_plain = line not in doubt.lines and not is_told
        if _measures(text) or (is_plain and Cues("briefs").says("asserting", text)):
            return text
    return ""


def require_a_load_of_ours(scope: SetupScope, claims: Sequence[Expectation]) -> None:
    has_hit_rate = any(claim.metric == "cached_fraction" for claim in claims)
    if has_hit_rate and "a data set" in scope.beyond:
        raise NoJobError("a hit rate is a property of its traffic, which no job replays")


def out_of_reach(name: str, words: str) -> NoJobError:
    """The error for a mention of something that no job starts or varies."""
    if name == "engine.other":
        return NoJobError(f"it is about {words}, and {ONLY_OURS}")
    if name == "name.no_factor":
        return NoJobError(f"claimflow knows no factor for “{words}”; a job file can set it")
    if name.startswith("system."):
        return NoJobError(f"it involves {name.removeprefix('system.')}, which no job sets up")
    return NoJobError(
        f"its two sides differ in {condition_name(name)}, which the arms of a "
        "planned job share; write a job file for each"
    )


def require_one_setup(doubt: SetupScope, claims: Sequence[Expectation]) -> None:
    """Raise NoJobError unless the figures are of one set-up of an engine that a job starts."""
    if any(setup.engine == "other" for setup in setups_of(claims)):
        raise out_of_reach("engine.other", "another system")
    require_a_known_cause(claims)
    has_a_change = any(q.sense == "change" for s in doubt.whole.parsed for q in s.results)
    if not claims or (has_a_change and not any(c.decidable or c.baseline for c in claims)):
        raise NoJobError(
            "what it compares is no factor that a job can vary, and no engine that it starts"
        )


def require_a_known_cause(claims: Sequence[Expectation]) -> None:
    """Raise NoJobError if one source's figures differ while their set-ups read the same."""
    unexplained = [c for c in claims if A_CHANGE in c.beyond or NOT_TOLD_APART in c.unstated]
    if unexplained and len(set(setups_of(unexplained))) == 1:
        raise NoJobError("its figures differ in no factor that a job can vary")


def require_one_job_for(gain: Expectation) -> None:
    """Raise NoJobError if the sides of a gain differ in something that all arms of a job share."""
    for name in sorted(gain.varied.intersection(ONE_TO_A_JOB)):
        raise out_of_reach(name, "")
