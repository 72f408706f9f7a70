"""Claims that a release exists, or that it first brought a feature."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claimflow.flags.facts import NOT_ASKED, Facts, History
from claimflow.flags.features import Feature, read_feature, unqualified
from claimflow.flags.products import Product, Products, name_key
from claimflow.flags.releases import Note, Published, Timeline, belongs_to
from claimflow.flags.versions import Named, features_brought, find_versions, is_said_to_exist
from claimflow.model import (
    Absent,
    ClaimKind,
    Doubt,
    Evidence,
    Judged,
    Mention,
    Status,
    Verdict,
)
from claimflow.quantities import Vocabulary

SENTENCE_REACH = 160


@dataclass(frozen=True)
class VersionClaim:
    named: Named
    mention: Mention
    sentence: str
    feature: str | None = None


def find_claims(
    lines: Sequence[str], doubts: Sequence[Doubt], products: Products
) -> Iterator[VersionClaim]:
    """A doubt is read as a whole, since its heading names the product; other lines one by one."""
    last_lines = {doubt.line: doubt.last_line for doubt in doubts}
    number = 1
    fenced = False
    while number <= len(lines):
        block = lines[number - 1 : max(number, last_lines.get(number, 0))]
        fenced ^= block[0].lstrip().startswith("```")
        if not fenced:
            yield from _claims_in(block, number, products)
        number += len(block)


def _claims_in(block: Sequence[str], first: int, products: Products) -> Iterator[VersionClaim]:
    text = "\n".join(block)
    index = offset = 0
    for named in find_versions(text, products):
        # Without a repository, `Llama 3.1` is more likely a model than a release.
        is_release = named.product.repository or len(named.version.release) > 2
        if not is_release or not is_said_to_exist(text, named):
            continue
        while named.start > offset + len(block[index]):
            offset += len(block[index]) + 1
            index += 1
        start, end, line = named.start - offset, named.end - offset, block[index]
        mention = Mention(line=first + index, start=start, end=end, text=line[start:end])
        sentence = line[max(0, start - SENTENCE_REACH) : end + SENTENCE_REACH].strip()
        feature = next(filter(None, features_brought(text, named)), None)
        yield VersionClaim(named, mention, sentence, feature)


def judge_all(claims: Sequence[VersionClaim], facts: Facts, vocabulary: Vocabulary) -> list[Judged]:
    timelines = {each: timeline_of(each, facts) for each in {c.named.product for c in claims}}
    return [_judge(claim, timelines[claim.named.product], vocabulary) for claim in claims]


def _judge(claim: VersionClaim, timeline: Timeline | Verdict, vocabulary: Vocabulary) -> Judged:
    named = claim.named
    feature = read_feature(claim.feature or "", vocabulary)
    release = f"{named.product.name} {named.written}"
    if isinstance(timeline, Verdict):
        verdict = timeline
    elif feature:
        verdict = judge_novelty(named, feature, timeline, vocabulary)
    else:
        verdict = judge_existence(named, timeline)
    asserted = (
        name_key(named.product.name),
        str(named.version),
        *sorted(feature.words | feature.terms),
    )
    return Judged(
        kind=ClaimKind.VERSION,
        key=" ".join(asserted),
        text=f"{feature.name} is new in {release}" if feature else release,
        mentions=[claim.mention],
        sentence=claim.sentence,
        source=named.product.repository and f"github:{named.product.repository}",
        verdict=verdict,
    )


def timeline_of(product: Product, facts: Facts) -> Timeline | Verdict:
    """The product's releases, or the verdict on whatever needs them."""
    if product.repository is None:
        reason = (
            f"No repository is known for {product.name}; link it, or add it to a products file."
        )
        return Verdict(status=Status.UNSOURCED, rule="unknown-product", reason=reason)
    history = facts.histories.get(product.repository, NOT_ASKED)
    if isinstance(history, History):
        return Timeline(history)
    return Verdict(
        status=Status.UNAVAILABLE,
        rule="releases-unavailable",
        reason=f"The releases of {product.repository} could not be read: {history.reason}.",
        provisional=not isinstance(history, Absent),
    )


def judge_existence(named: Named, timeline: Timeline) -> Verdict:
    repository = timeline.history.repository
    if entry := timeline.find(named.version):
        return Verdict(
            status=Status.SUPPORTED,
            rule="release-exists",
            reason=f"{repository} has {entry.dated}, {entry.standing}.",
            evidence=[timeline.evidence(entry)],
        )
    nearest = timeline.nearest(named.version)
    if not timeline.history.complete:
        reason = f"{named.written} is not among the newest releases and tags of {repository}."
        notes = ["older releases and tags were not read"]
        return Verdict(status=Status.NOT_FOUND, rule="release-not-read", reason=reason, notes=notes)
    if not nearest:
        reason = f"{repository} has no numbered releases or tags."
        return Verdict(status=Status.NOT_FOUND, rule="no-releases", reason=reason)
    return Verdict(
        status=Status.CONTRADICTED if named.certain else Status.NEEDS_REVIEW,
        rule="no-such-release",
        reason=f"{repository} has no release or tag {named.written}; "
        f"the nearest {'are' if nearest[1:] else 'is'} {' and '.join(e.dated for e in nearest)}.",
        evidence=[timeline.evidence(entry) for entry in nearest],
    )


def judge_novelty(
    named: Named, feature: Feature, timeline: Timeline, vocabulary: Vocabulary
) -> Verdict:
    entry = timeline.find(named.version)
    own = [each for each in timeline.entries if _is_part_of(each, named)]
    earlier = [e for e in timeline.before(named.version) if e not in own and _precedes(e, entry)]

    def verdict(status: Status, rule: str, reason: str, note: Note | None = None) -> Verdict:
        evidence: list[Evidence] = [timeline.quoted(note)] if note else []
        return Verdict(status=status, rule=rule, reason=reason, evidence=evidence)

    before = feature.first_in(earlier, vocabulary)
    if before and feature.exact:
        reason = f"{feature.name} is already in the notes of {before.published.dated}."
        return verdict(Status.CONTRADICTED, "feature-is-older", reason, before)
    if entry is None:
        return judge_existence(named, timeline)
    announced = feature.first_in(own, vocabulary)
    head = unqualified(feature, vocabulary)
    if alike := before or (None if announced else head.first_in(earlier, vocabulary)):
        reason = f"The notes of {alike.published.dated} may already describe {feature.name}."
        return verdict(Status.NEEDS_REVIEW, "feature-may-be-older", reason, alike)
    if announced and timeline.history.complete:
        reason = f"{feature.name} first appears in the notes of {announced.published.dated}."
        return verdict(Status.SUPPORTED, "feature-is-new", reason, announced)
    if announced:
        reason = f"{entry.dated} mentions {feature.name}, but the oldest releases were not read."
        return verdict(Status.NEEDS_REVIEW, "release-not-read", reason, announced)
    reason = f"{entry.dated} exists, but neither its notes nor earlier ones mention {feature.name}."
    return verdict(Status.NOT_FOUND, "feature-not-in-notes", reason)


def _is_part_of(entry: Published, named: Named) -> bool:
    """A release's candidates announce its features too."""
    same_base = entry.version.base_version == named.version.base_version
    return same_base or entry.version == named.version or belongs_to(entry.version, named.version)


def _precedes(older: Published, entry: Published | None) -> bool:
    """A backport has a lower number, but a later date."""
    dates = older.release.published, entry.release.published if entry else None
    return dates[0] is None or dates[1] is None or dates[0] <= dates[1]
