"""A feature said to be new or unproven: when does it first appear in release notes?"""

from claimflow.flags.features import Feature, read_feature
from claimflow.flags.parsed_flag import FlagContext, ParsedFlag
from claimflow.flags.records import Assessment
from claimflow.flags.releases import Timeline
from claimflow.flags.subjects import subject_of
from claimflow.flags.version_claims import judge_novelty, timeline_of
from claimflow.flags.versions import ProductVersion
from claimflow.model import Status, Verdict
from claimflow.rules import Rule
from claimflow.wording import plural

PERSONS_CALL = "Production use is a person's call."
ASK_USERS = "Find a team that runs it in production, or try it on your own traffic, then decide."

_OUTCOMES = {
    Status.CONTRADICTED: "not new",
    Status.SUPPORTED: "new",
    Status.NEEDS_REVIEW: "may be older",
}


def assess(flag: ParsedFlag, context: FlagContext) -> Assessment:
    product, named, name = subject_of(flag)
    if product is None or not name:
        return Assessment(
            outcome="not looked up",
            finding=f"No known product and feature could be read from the doubt. {PERSONS_CALL}",
            next_step=f"Link the product's repository, and name the feature. {ASK_USERS}",
            not_looked_up=["Release notes: no repository and feature to look for."],
            thin=True,
        )
    timeline = timeline_of(product, context.facts)
    if isinstance(timeline, Verdict):
        question = f"When {name} first appears in {product.name}'s release notes"
        if named:
            question = f"Whether {name} is new in {named.name}"
        return Assessment(
            outcome="not looked up",
            finding=f"{question} could not be looked up. {PERSONS_CALL}",
            next_step=f"Search {product.name}'s release notes for it. {ASK_USERS}",
            not_looked_up=[timeline.reason],
            provisional=timeline.provisional,
            facts=[f"new in {named.version}"] if named else [],
            thin=named is None,
        )
    feature = read_feature(name, flag.vocabulary)
    if named:
        return _against_the_claim(named, judge_novelty(named, feature, timeline, flag.vocabulary))
    return _first_appearance(feature, timeline, flag)


def _against_the_claim(named: ProductVersion, verdict: Verdict) -> Assessment:
    outcome = _OUTCOMES.get(verdict.status, "not in the notes")
    release = named.name
    lead, correction = "", ""
    if verdict.rule == Rule.FEATURE_IS_OLDER:
        lead, correction = f"Not new in {release}: ", f"Correct “new in {named.written}”. "
    elif verdict.rule == Rule.NO_SUCH_RELEASE:
        outcome, correction = "no such release", "Correct the version. "
    places = [evidence.locator for evidence in verdict.evidence]
    return Assessment(
        outcome=outcome,
        finding=f"{lead}{verdict.reason} {PERSONS_CALL}",
        next_step=correction + ASK_USERS,
        evidence=verdict.evidence,
        facts=[f"new in {named.version}", outcome, *places],
    )


def _first_appearance(feature: Feature, timeline: Timeline, flag: ParsedFlag) -> Assessment:
    note = feature.first_in(timeline.entries, flag.vocabulary)
    unread = [] if timeline.history.complete else ["the oldest releases"]
    if note is None:
        return Assessment(
            outcome="not in the notes",
            finding=f"No release notes of {timeline.history.repository} were found to mention "
            f"{feature.name}. {PERSONS_CALL}",
            next_step=ASK_USERS,
            not_looked_up=unread,
            thin=not feature.exact,
        )
    first = note.published
    since = sum(not entry.is_prerelease for entry in timeline.after(first.version))
    return Assessment(
        outcome=f"since {first.release.tag}",
        finding=f"{feature.name} first appears in the notes of {first.dated}, "
        f"{plural(since, 'release')} ago. {PERSONS_CALL}",
        next_step=ASK_USERS,
        evidence=[timeline.quoted(note)],
        not_looked_up=unread,
        facts=[timeline.quoted(note).locator],
    )
