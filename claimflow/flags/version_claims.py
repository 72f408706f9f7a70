"""Claims that a release exists, or that it first brought a feature."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.version import Version

from claimflow.flags.facts import Facts, History
from claimflow.flags.feature_claims import feature_brought
from claimflow.flags.features import Feature, read_feature, unqualified
from claimflow.flags.products import Product, Products
from claimflow.flags.releases import ReleaseNote, TaggedRelease, Timeline
from claimflow.flags.versions import ProductVersion, find_versions, is_said_to_exist
from claimflow.model import ClaimKind, Evidence, Mention, Status, Verdict
from claimflow.names import squash
from claimflow.quantities import Vocabulary
from claimflow.quantities.versions import stands_for_version
from claimflow.records import NOT_ASKED, Absent, CheckResult
from claimflow.rules import Rule

SENTENCE_REACH = 160


@dataclass(frozen=True)
class VersionClaim:
    named: ProductVersion
    mention: Mention
    sentence: str
    feature: str


def find_claims(
    lines: Sequence[str], visible: Sequence[str], doubts: Mapping[range, str], products: Products
) -> Iterator[VersionClaim]:
    """The version claims in the lines of a brief.

    `doubts` maps each doubt's line numbers to its feature. A doubt is read as a whole, since its
    heading names the product and the feature; the other lines are read one by one.
    """
    starting = {numbers.start: numbers for numbers in doubts}
    number = 1
    while number <= len(lines):
        numbers = starting.get(number) or range(number, number + 1)
        part = slice(number - 1, numbers.stop - 1)
        text = "\n".join(visible[part])
        yield from _claims_in(text, lines[part], number, doubts.get(numbers, ""), products)
        number = numbers.stop


def _claims_in(
    text: str, block: Sequence[str], first: int, topic: str, products: Products
) -> Iterator[VersionClaim]:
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
        sentence = mention.around(line, SENTENCE_REACH)
        feature = feature_brought(text, named)
        yield VersionClaim(named, mention, sentence, "" if feature is None else feature or topic)


def judge_all(
    claims: Sequence[VersionClaim], facts: Facts, vocabulary: Vocabulary
) -> list[CheckResult]:
    timelines = {each: timeline_of(each, facts) for each in {c.named.product for c in claims}}
    return [_judge(claim, timelines[claim.named.product], vocabulary) for claim in claims]


def _judge(
    claim: VersionClaim, timeline: Timeline | Verdict, vocabulary: Vocabulary
) -> CheckResult:
    named = claim.named
    feature = read_feature(claim.feature, vocabulary)
    release = named.name
    if isinstance(timeline, Verdict):
        verdict = timeline
    elif feature:
        verdict = judge_novelty(named, feature, timeline, vocabulary)
    else:
        verdict = judge_existence(named, timeline)
    asserted = (
        squash(named.product.name),
        str(named.version),
        *sorted(feature.words | feature.terms),
    )
    return CheckResult(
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
        return Verdict(status=Status.UNSOURCED, rule=Rule.UNKNOWN_PRODUCT, reason=reason)
    history = facts.histories.get(product.repository, NOT_ASKED)
    if isinstance(history, History):
        return Timeline(history)
    return Verdict(
        status=Status.UNAVAILABLE,
        rule=Rule.RELEASES_UNAVAILABLE,
        reason=f"The releases of {product.repository} could not be read: {history.reason}.",
        provisional=not isinstance(history, Absent),
    )


def judge_existence(named: ProductVersion, timeline: Timeline) -> Verdict:
    repository = timeline.history.repository
    if entry := timeline.find(named.version):
        return Verdict(
            status=Status.SUPPORTED,
            rule=Rule.RELEASE_EXISTS,
            reason=f"{repository} has {entry.dated}, {entry.standing}.",
            evidence=[timeline.evidence(entry)],
        )
    nearest = timeline.nearest(named.version)
    if not timeline.history.complete:
        reason = f"{named.written} is not among the newest releases and tags of {repository}."
        notes = ["older releases and tags were not read"]
        return Verdict(
            status=Status.NOT_FOUND, rule=Rule.RELEASE_NOT_READ, reason=reason, notes=notes
        )
    if not nearest:
        reason = f"{repository} has no numbered releases or tags."
        return Verdict(status=Status.NOT_FOUND, rule=Rule.NO_RELEASES, reason=reason)
    return Verdict(
        status=Status.CONTRADICTED if _needs_a_tag(named, nearest) else Status.NEEDS_REVIEW,
        rule=Rule.NO_SUCH_RELEASE,
        reason=f"{repository} has no release or tag {named.written}; "
        f"the nearest {'are' if nearest[1:] else 'is'} {' and '.join(e.dated for e in nearest)}.",
        evidence=[timeline.evidence(entry) for entry in nearest],
    )


def _needs_a_tag(named: ProductVersion, nearest: Sequence[TaggedRelease]) -> bool:
    """Whether a version would surely have a tag if it existed.

    It need not if it may be another number, a model's version or another product's, or a build
    that projects publish without a tag.
    """
    version = named.version
    fits = named.attached or any(entry.version.major == version.major for entry in nearest)
    may_be_a_model = named.product.linked and len(version.release) == 2
    return (
        named.certain
        and fits
        and not may_be_a_model
        and not (version.is_devrelease or version.is_postrelease)
    )


def judge_novelty(
    named: ProductVersion, feature: Feature, timeline: Timeline, vocabulary: Vocabulary
) -> Verdict:
    entry = timeline.find(named.version)
    own = [each for each in timeline.entries if _is_part_of(each, named)]
    earlier = [e for e in timeline.before(named.version) if e not in own and _precedes(e, entry)]

    def verdict(
        status: Status, rule: Rule, reason: str, note: ReleaseNote | None = None
    ) -> Verdict:
        evidence: list[Evidence] = [timeline.quoted(note)] if note else []
        return Verdict(status=status, rule=rule, reason=reason, evidence=evidence)

    before = feature.first_in(earlier, vocabulary)
    if before and feature.exact:
        reason = f"{feature.name} is already in the notes of {before.published.dated}."
        return verdict(Status.CONTRADICTED, Rule.FEATURE_IS_OLDER, reason, before)
    if entry is None:
        return judge_existence(named, timeline)
    announced = feature.first_in(own, vocabulary)
    head = unqualified(feature, vocabulary)
    if alike := before or (None if announced else head.first_in(earlier, vocabulary)):
        reason = f"The notes of {alike.published.dated} may already describe {feature.name}."
        return verdict(Status.NEEDS_REVIEW, Rule.FEATURE_MAY_BE_OLDER, reason, alike)
    if announced and timeline.history.complete:
        reason = f"{feature.name} first appears in the notes of {announced.published.dated}."
        return verdict(Status.SUPPORTED, Rule.FEATURE_IS_NEW, reason, announced)
    if announced:
        reason = f"{entry.dated} mentions {feature.name}, but the oldest releases were not read."
        return verdict(Status.NEEDS_REVIEW, Rule.RELEASE_NOT_READ, reason, announced)
    reason = f"{entry.dated} exists, but neither its notes nor earlier ones mention {feature.name}."
    return verdict(Status.NOT_FOUND, Rule.FEATURE_NOT_IN_NOTES, reason)


def _is_part_of(entry: TaggedRelease, named: ProductVersion) -> bool:
    """Whether a release is the named version, one of its candidates, or 1.5.x of a named 1.5."""
    same_base = entry.version.base_version == named.version.base_version
    return same_base or stands_for_version(named.version, Version(entry.version.base_version))


def _precedes(older: TaggedRelease, entry: TaggedRelease | None) -> bool:
    """Whether a lower version is not dated after `entry`, as a backport is."""
    dates = older.release.published, entry.release.published if entry else None
    return dates[0] is None or dates[1] is None or dates[0] <= dates[1]
