"""A feature said to be new or unproven: when does it first appear in release notes?"""

import re
from typing import NamedTuple

from claimflow.flags.case import Case, Known
from claimflow.flags.cues import CLAUSE_END, cue
from claimflow.flags.features import Feature, read_feature
from claimflow.flags.header import without_pointers
from claimflow.flags.products import Product
from claimflow.flags.records import Assessment
from claimflow.flags.releases import Timeline
from claimflow.flags.version_claims import judge_novelty, timeline_of
from claimflow.flags.versions import Named
from claimflow.flags.words import chinese_runs, telling_terms
from claimflow.model import Status, Verdict

PERSONS_CALL = "Production use is a person's call."
ASK_USERS = "Find a team that runs it in production, or try it on your own traffic, then decide."

_ENDINGS = (
    ("version.introduces", "cues"),
    ("feature.end", "cues"),
    ("maturity.strong", "kinds"),
    ("feature.doubted", "cues"),
)
_OUTCOMES = {
    Status.CONTRADICTED: "not new",
    Status.SUPPORTED: "new",
    Status.NEEDS_REVIEW: "may be older",
}


class Subject(NamedTuple):
    product: Product | None
    release: Named | None
    """The one said to bring the feature."""
    feature: str


def subject_of(case: Case) -> Subject:
    if case.novelty:
        named, feature = case.novelty
        return Subject(named.product, named, feature or _feature_in_title(case, named.product))
    product = case.versions[0].product if case.versions else case.subject
    return Subject(product, None, _feature_in_title(case, product))


def assess(case: Case, known: Known) -> Assessment:
    product, named, name = subject_of(case)
    if product is None or not name:
        return Assessment(
            outcome="not looked up",
            finding=f"No known product and feature could be read from the doubt. {PERSONS_CALL}",
            next_step=f"Link the product's repository, and name the feature. {ASK_USERS}",
            not_looked_up=["Release notes: no repository and feature to look for."],
            thin=True,
        )
    timeline = timeline_of(product, known.facts)
    if isinstance(timeline, Verdict):
        question = f"When {name} first appears in {product.name}'s release notes"
        if named:
            question = f"Whether {name} is new in {product.name} {named.written}"
        return Assessment(
            outcome="not looked up",
            finding=f"{question} could not be looked up. {PERSONS_CALL}",
            next_step=f"Search {product.name}'s release notes for it. {ASK_USERS}",
            not_looked_up=[timeline.reason],
            provisional=timeline.provisional,
            facts=[f"new in {named.version}"] if named else [],
            thin=named is None,
        )
    feature = read_feature(name, case.vocabulary)
    if named:
        return _against_the_claim(named, judge_novelty(named, feature, timeline, case.vocabulary))
    return _first_appearance(feature, timeline, case)


def _against_the_claim(named: Named, verdict: Verdict) -> Assessment:
    outcome = _OUTCOMES.get(verdict.status, "not in the notes")
    release = f"{named.product.name} {named.written}"
    lead, correction = "", ""
    if verdict.rule == "feature-is-older":
        lead, correction = f"Not new in {release}: ", f"Correct “new in {named.written}”. "
    elif verdict.rule == "no-such-release":
        outcome, correction = "no such release", "Correct the version. "
    places = [evidence.locator for evidence in verdict.evidence]
    return Assessment(
        outcome=outcome,
        finding=f"{lead}{verdict.reason} {PERSONS_CALL}",
        next_step=correction + ASK_USERS,
        evidence=verdict.evidence,
        facts=[f"new in {named.version}", outcome, *places],
    )


def _first_appearance(feature: Feature, timeline: Timeline, case: Case) -> Assessment:
    note = feature.first_in(timeline.entries, case.vocabulary)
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
        f"{since} release{'s' * (since != 1)} ago. {PERSONS_CALL}",
        next_step=ASK_USERS,
        evidence=[timeline.quoted(note)],
        not_looked_up=unread,
        facts=[timeline.quoted(note).locator],
    )


def _feature_in_title(case: Case, product: Product | None) -> str:
    """The words after the product in the title, or else those before it, up to the first that
    voice the doubt."""
    title = without_pointers(case.doubt.title, case.doubt)
    marks = [match[0] for match, each in case.products.find(title) if each == product]
    marks += [named.written for named in case.versions] + ([product.name] if product else [])
    pattern = "|".join(map(re.escape, marks)) or "(?!)"
    before, *after = re.split(rf"(?: (?:in|of|for|on) )?(?:{pattern})(?:['’]s|\s*的)?", title)
    for words in (*after, before):
        name = CLAUSE_END.split(words)[0]
        for ending in _ENDINGS:
            name = next(iter(cue(*ending).sub("\n", name).strip().splitlines()), "")
        name = name.strip(" *`?？的")
        if telling_terms(name, case.vocabulary) or len("".join(chinese_runs(name))) > 2:
            return name
    return ""
