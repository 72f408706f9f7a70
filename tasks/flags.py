"""The nodes that read a batch's flags, assess them and plan measurements for them."""

from claimflow import flags, measure
from claimflow.briefs import ParsedBrief
from claimflow.flags import Facts, FlagOccurrence, ParsedFlags
from claimflow.measure import Plans
from claimflow.model import Claim
from claimflow.orchestration.node import node
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.records import CheckResult, Contents
from claimflow.sources.github import GitHub


@node("check versions")
def check_versions(
    parsed: Batch[ParsedFlags], contents: Batch[Contents], context: RunContext
) -> tuple[Batch[list[CheckResult]], Batch[Facts]]:
    """Check the version claims. Returns the results, and the releases and repositories read."""
    http = context.sources.http
    facts = parsed.map(lambda at, one: GitHub(http).facts(flags.lookups(one, contents[at])))
    return parsed.map(lambda at, one: flags.check_versions(one, facts[at])), facts


@node("assess flags")
def assess_flags(
    briefs: Batch[ParsedBrief],
    parsed: Batch[ParsedFlags],
    claims: Batch[list[Claim]],
    contents: Batch[Contents],
    facts: Batch[Facts],
) -> Batch[list[FlagOccurrence]]:
    return briefs.map(
        lambda at, brief: flags.assess(brief, parsed[at], claims[at], contents[at], facts[at])
    )


@node("plan jobs")
def plan_jobs(
    briefs: Batch[ParsedBrief],
    claims: Batch[list[Claim]],
    occurrences: Batch[list[FlagOccurrence]],
    context: RunContext,
) -> Batch[Plans]:
    return briefs.map(
        lambda at, brief: measure.plan_jobs(brief, claims[at], occurrences[at], context.settings)
    )
