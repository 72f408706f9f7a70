"""A job as a reader sees it: its plan, its cost, its results, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from claimflow.measure import wording
from claimflow.measure.factors import spelled
from claimflow.measure.forecast import decision_rule, why_not_by
from claimflow.measure.job import MAY_BE_APPROVED, Job, JobState
from claimflow.measure.jobfile import value_of
from claimflow.measure.plan import Expectation
from claimflow.measure.results import Series
from claimflow.measure.tiny_model import TINY_MODEL
from claimflow.report import charts, escape, markdown
from claimflow.warehouse import jobs, measurements
from claimflow.warehouse.database import Connection
from claimflow.warehouse.jobs import StoredJob

MOST_ENDED = 20
MOST_CLAIMS = 24
_ENDED = (JobState.DONE, JobState.CANCELLED)
_RANDOM = (
    "The model has random weights. Slots and caches behave as for any other, but its speed says "
    "nothing of real models."
)
_WAITS = {
    JobState.PROPOSED: "waiting for a person to approve it",
    JobState.APPROVED: "waiting for the next dispatch",
    JobState.DISPATCHED: "waiting for a worker to start it",
}


@dataclass(frozen=True)
class JobCard:
    stored: StoredJob
    claims: list[tuple[Expectation, str]]
    """The claims that the job bears on, each with what it found, or else what would decide it."""
    series: list[Series]

    @classmethod
    def read(cls, con: Connection, job_id: str, brief_id: str | None = None) -> "JobCard":
        stored, found = jobs.find(con, job_id), measurements.results(con, job_id)
        claims = [
            (c, found[c.claim_id].reason if c.claim_id in found else decision_rule(c, stored.job))
            for _, linked in measurements.links(con, job_id, brief_id)
            for c in linked
        ]
        return cls(stored, claims, measurements.of_job(con, job_id))

    @property
    def metrics(self) -> set[str]:
        return {claim.metric for claim, _ in self.claims}

    @property
    def assumptions(self) -> list[tuple[str, str, str]]:
        """The name, the present value and the reason of each setting that a person may settle."""
        job = self.stored.job
        reasons = dict.fromkeys(job.missing_models, "The job names none.")
        reasons |= {assumption.name: assumption.reason for assumption in job.assumptions}
        values = {name: value_of(job, name) for name in reasons}
        return [(n, "" if v is None else spelled(v), reasons[n]) for n, v in values.items()]

    @property
    def caveat(self) -> str:
        job = self.stored.job
        models = {*map(job.model_of, job.arms), *(one.conditions.model for one in self.series)}
        return _RANDOM if TINY_MODEL in models else ""

    @property
    def may_approve(self) -> bool:
        return self.stored.state in MAY_BE_APPROVED

    @property
    def may_cancel(self) -> bool:
        return self.stored.state not in (*_ENDED, JobState.FAILED)


def plan(job: Job) -> list[tuple[str, str]]:
    """A job's plan as labels and values. A named arm still shows the approver its settings."""
    used = job.workload.model_dump(exclude=job.workload.unused, exclude_none=True)
    return [
        ("model", job.model or ""),
        *(("checkpoint", f"{level}: {model}") for level, model in job.checkpoints.items()),
        ("hardware", cost(job)),
        ("workload", " ".join(f"{name}={spelled(value)}" for name, value in used.items())),
        ("restarts", str(job.restarts)),
        *(("arm", f"{arm.name}: {arm.set_up}" if arm.name else arm.set_up) for arm in job.arms),
    ]


def lost_claims(con: Connection, stored: StoredJob) -> list[str]:
    """A line for each claim that states its conditions, and that the job as it stands misses."""
    return [
        f"job {stored.id} cannot decide claim {claim.claim_id} ({claim.text}): {reason}"
        for claim in jobs.claims_of(con, stored.id)
        if claim.decidable and (reason := why_not_by(stored.job, claim))
    ]


def cost(job: Job) -> str:
    return f"{job.hardware}, about {job.gpu_hours:g} GPU-hours" if job.hardware.gpus else "CPU"


def why(stored: StoredJob) -> str:
    """The job's note, or else what it is waiting for."""
    return stored.note or _WAITS.get(stored.state, "")


def approval(stored: StoredJob) -> str:
    return f"claimflow jobs approve {stored.id}{wording.model_options(stored.job)}"


def next_command(stored: StoredJob) -> str:
    if stored.state in (JobState.PROPOSED, JobState.FAILED):
        return approval(stored)
    return f"claimflow jobs {'run' if stored.state is JobState.APPROVED else 'show'} {stored.id}"


def result(card: JobCard) -> str:
    """As Markdown: what a job measured, under which conditions, and what follows for claims."""
    figures = wording.summary(card.series, card.metrics)
    blocks = [
        f"# {escape.markdown(card.stored.job.question)}",
        card.caveat,
        markdown.table(list(figures[0]), (row.values() for row in figures)) if figures else "",
        markdown.bullets(map(": ".join, charts.conditions(card.series).items())),
        "## The latest claims that it bears on" if card.claims else "",
        markdown.bullets(
            f"{claim.text}: {outcome}" for claim, outcome in card.claims[-MOST_CLAIMS:]
        ),
    ]
    return "\n\n".join(filter(None, blocks))


def counts(listed: Sequence[StoredJob]) -> str:
    found = Counter(stored.state for stored in listed)
    return ", ".join(f"{found[state]} {state}" for state in JobState if found[state])


def board(listed: Sequence[StoredJob]) -> str:
    """As Markdown: every job that is not over, and the latest that are."""
    ended = [stored for stored in reversed(listed) if stored.state in _ENDED]
    shown = [stored for stored in listed if stored.state not in _ENDED] + ended[:MOST_ENDED]
    blocks = ["# Jobs"]
    for state in JobState:
        if found := [stored for stored in shown if stored.state is state]:
            blocks += [f"## {state.capitalize()}", "\n".join(map(_item, found))]
    if len(ended) > MOST_ENDED:
        blocks.append("`claimflow jobs list` also shows those that ended earlier.")
    return "\n\n".join(blocks)


def _item(stored: StoredJob) -> str:
    facts = "; ".join(filter(None, (cost(stored.job), why(stored))))
    lines = (f"**{escape.markdown(stored.job.question)}**", escape.markdown(facts))
    return "- {}\n  - {}\n".format(*lines) + f"  - Next: `{next_command(stored)}`"
