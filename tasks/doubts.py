"""The nodes that assess a batch's flags and plan measurements for them."""

from claimflow import flags, measure
from claimflow.briefs import Extraction
from claimflow.flags import Facts, Sighting
from claimflow.measure import Plans
from claimflow.model import Claim, Judged
from claimflow.orchestration.node import node
from claimflow.pipeline.context import RunContext
from claimflow.sources.github import GitHub
from claimflow.tasks.batch import Batch
from claimflow.tasks.fetch import Readings


@node("fetch releases and repositories")
def fetch_releases(
    extractions: Batch[Extraction], readings: Batch[Readings], context: RunContext
) -> Batch[Facts]:
    def fetch(at: int, extraction: Extraction) -> Facts:
        lookups = flags.lookups(extraction, readings[at], context.settings)
        return GitHub(context.sources.http).facts(lookups)

    return extractions.map(fetch)


@node("check versions")
def check_versions(
    extractions: Batch[Extraction], facts: Batch[Facts], context: RunContext
) -> Batch[list[Judged]]:
    return extractions.map(lambda at, one: flags.check_versions(one, facts[at], context.settings))


@node("assess flags")
def assess_flags(
    extractions: Batch[Extraction],
    claims: Batch[list[Claim]],
    readings: Batch[Readings],
    facts: Batch[Facts],
    context: RunContext,
) -> Batch[list[Sighting]]:
    return extractions.map(
        lambda at, one: flags.assess(one, claims[at], readings[at], facts[at], context.settings)
    )


@node("plan jobs")
def plan_jobs(
    extractions: Batch[Extraction],
    claims: Batch[list[Claim]],
    sightings: Batch[list[Sighting]],
    context: RunContext,
) -> Batch[Plans]:
    return extractions.map(
        lambda at, one: measure.plan_jobs(one, claims[at], sightings[at], context.settings)
    )
