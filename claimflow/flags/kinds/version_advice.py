"""Advice to use or avoid a version: does it exist, is it final, and has it been overtaken?"""

from collections.abc import Iterator, Sequence

from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import FlagContext, ParsedFlag
from claimflow.flags.records import Assessment
from claimflow.flags.releases import ReleaseNote, TaggedRelease, notes_of
from claimflow.flags.version_claims import judge_existence, timeline_of
from claimflow.flags.versions import ProductVersion, leaning
from claimflow.flags.words import telling_terms, word_lists
from claimflow.model import Status, Verdict
from claimflow.text.sentences import phrases, statements
from claimflow.wording import listed

MOST_NOTES = 3
LEAST_SHARED_TERMS = 2


def assess(flag: ParsedFlag, context: FlagContext) -> Assessment:
    advised, avoided = _roles(flag)
    subject = advised or avoided
    if subject is None:
        return Assessment(
            outcome="no version named",
            finding="The doubt names no version that could be looked up.",
            next_step="Name the product, and the version to use or avoid.",
            thin=True,
        )
    timeline = timeline_of(subject.product, context.facts)
    if isinstance(timeline, Verdict):
        return _from_the_brief(subject, advised, avoided, timeline)

    entry = timeline.find(subject.version)
    existence = judge_existence(subject, timeline)
    later = [
        e
        for e in timeline.after(entry.version if entry else subject.version)
        if not e.is_prerelease
    ]
    fault = _fault_terms(flag, avoided)
    notes = _mentions(fault, timeline.after((avoided or subject).version), flag)
    role = "advised" if advised else "avoided"
    name = subject.name
    sentences = [
        f"The {role} {name} exists: {entry.dated} is {entry.standing}."
        if entry
        else f"The {role} {name} was not found: {existence.reason}",
        _superseded(later),
        _about_the_fault(notes) if fault else "",
    ]
    outcome = _outcome(entry, later)
    return Assessment(
        outcome=outcome,
        finding=" ".join(filter(None, sentences)),
        next_step=_next_step(subject, entry, later, notes)
        if entry or timeline.history.complete
        else f"Look for {subject.written} among the older tags, which were not read.",
        evidence=[
            *existence.evidence,
            *map(timeline.evidence, later[-1:]),
            *map(timeline.quoted, notes),
        ],
        not_looked_up=[] if timeline.history.complete else ["the oldest releases and tags"],
        facts=[
            f"{role} {subject.version}",
            outcome,
            *(f"fault in {n.published.version}" for n in notes),
        ],
    )


def _roles(flag: ParsedFlag) -> tuple[ProductVersion | None, ProductVersion | None]:
    """The version to use, and the one with the fault."""
    text = flag.prose
    versions = flag.versions
    votes = {named.version: 0 for named in versions}
    for named in versions:
        votes[named.version] += leaning(text, named)
    avoided = min(versions, key=lambda named: votes[named.version], default=None)
    if avoided and votes[avoided.version] >= 0:
        avoided = None
    others = [
        n
        for n in versions
        if not avoided or (votes[n.version] >= 0 and n.product == avoided.product)
    ]
    return max(others, key=lambda named: votes[named.version], default=None), avoided


def _from_the_brief(
    subject: ProductVersion,
    advised: ProductVersion | None,
    avoided: ProductVersion | None,
    blocked: Verdict,
) -> Assessment:
    name = subject.name
    said = f"The brief advises {name}" if advised else f"The brief warns against {name}"
    if advised and avoided:
        said += f" in place of {avoided.written}"
    if subject.version.is_prerelease:
        said += f"; by its number, {subject.written} is a pre-release"
    if blocked.status is Status.UNSOURCED:
        next_step = f"Link {subject.product.name}'s repository, or add it to a products file."
    else:
        next_step = f"Run again online, or read the releases of {subject.product.repository}."
    return Assessment(
        outcome="not looked up",
        finding=f"{said}. Whether it exists or has been superseded could not be looked up.",
        next_step=next_step,
        not_looked_up=[blocked.reason],
        provisional=blocked.provisional,
        facts=[f"{'advised' if advised else 'avoided'} {subject.version}"],
    )


def _fault_terms(flag: ParsedFlag, avoided: ProductVersion | None) -> frozenset[str]:
    """The terms of the clauses that describe the fault, else of the sentence on the bad version."""
    clauses = [text for _, text in phrases(flag.problem) if CUES.says("version.fault", text)]
    if not clauses and avoided:
        sentences = statements(flag.problem)
        clauses = [text for _, text in sentences if avoided.written in text]
    products = (named.product.name for named in flag.versions)
    generic = flag.vocabulary.terms(", ".join([*products, *word_lists("verbs", "faults")]))
    return telling_terms(" ".join(clauses), flag.vocabulary) - generic - flag.vocabulary.vague


def _mentions(
    fault: frozenset[str], entries: Sequence[TaggedRelease], flag: ParsedFlag
) -> list[ReleaseNote]:
    """The best line on the fault in each release's notes, for the first few that have one."""
    best: dict[TaggedRelease, tuple[int, ReleaseNote]] = {}
    for note in _candidates(fault, entries):
        if len(best) == MOST_NOTES and note.published not in best:
            break
        shared = len(fault & flag.vocabulary.terms(note.text))
        enough = shared >= LEAST_SHARED_TERMS or (
            shared == len(fault) and CUES.says("version.fixes", note.text)
        )
        if enough and shared > best.get(note.published, (0, note))[0]:
            best[note.published] = shared, note
    most = max((shared for shared, _ in best.values()), default=0)
    return [note for shared, note in best.values() if 2 * shared > most]


def _candidates(fault: frozenset[str], entries: Sequence[TaggedRelease]) -> Iterator[ReleaseNote]:
    """The lines of notes that may mention the fault, by a quick test, as finding terms is slow."""
    openings = {term[:3] for term in fault}
    for note in notes_of(entries):
        lower = note.text.lower()
        if sum(opening in lower for opening in openings) >= min(len(openings), LEAST_SHARED_TERMS):
            yield note


def _outcome(entry: TaggedRelease | None, later: Sequence[TaggedRelease]) -> str:
    if entry is None:
        return "not found"
    qualities = ["pre-release"] if entry.is_prerelease else []
    if later:
        qualities.append("superseded")
    return ", ".join(qualities) or "current"


def _superseded(later: Sequence[TaggedRelease]) -> str:
    if not later:
        return "No later release has followed."
    if len(later) == 1:
        return f"It is superseded by {later[0].dated}."
    return f"It is superseded by {later[0].dated}; the latest is {later[-1].dated}."


def _about_the_fault(notes: Sequence[ReleaseNote]) -> str:
    if not notes:
        return "No later release notes were found to mention the fault."
    tags = listed(note.published.release.tag for note in notes)
    return f"The notes of {tags} mention the fault: “{notes[0].text[:160]}”."


def _next_step(
    subject: ProductVersion,
    entry: TaggedRelease | None,
    later: Sequence[TaggedRelease],
    notes: Sequence[ReleaseNote],
) -> str:
    if notes and later and later[-1].version >= notes[0].published.version:
        fixed = next(e for e in later if e.version >= notes[0].published.version)
        return (
            f"Confirm that {fixed.release.tag} fixes the fault, and advise it or a later release."
        )
    if entry is None:
        return f"Correct the version: {subject.written} cannot be installed from a tag."
    if later:
        return f"Test whether {later[-1].release.tag} has the fault; if not, advise it."
    return "Keep the advice, and look again at the next release."
