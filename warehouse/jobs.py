"""Jobs: proposed by a brief or a file, and approved or cancelled by a person."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from claimflow.errors import InputError
from claimflow.measure import wording
from claimflow.measure.job import IN_FLIGHT, Job, JobState
from claimflow.measure.jobfile import JobFile, with_settings
from claimflow.measure.plan import Expectation, Plan, Plans
from claimflow.warehouse import measurements
from claimflow.warehouse.database import (
    AMONG,
    Connection,
    Row,
    column,
    insert,
    json_list,
    now,
    rows,
)
from claimflow.warehouse.flags import resolve
from claimflow.warehouse.measurements import LINKS


@dataclass(frozen=True)
class StoredJob:
    id: str
    flag: str | None
    state: JobState
    note: str | None
    approved_by: str | None
    attempts: int
    log_tail: str | None
    job: Job


def _described(job: Job) -> Row:
    return {
        "definition": job.model_dump(mode="json", exclude_none=True),
        "question": job.question,
        "model": job.model,
        "arms": [arm.label for arm in job.arms],
        "hardware": str(job.hardware),
        "assumptions": [assumption.name for assumption in job.assumptions],
        "risk": job.risk,
        "gpu_hours": job.gpu_hours,
    }


def _proposed(job_id: str, topic: str | None, job: Job) -> Row:
    state = {"state": JobState.PROPOSED, "approval": 0, "proposed_at": now(), "to_weigh": False}
    return {"job_id": job_id, "topic": topic} | _described(job) | state


def _redefine(con: Connection, job_id: str, job: Job) -> None:
    fields = _described(job) | {"definition": job.model_dump_json(exclude_none=True)}
    assignments = ", ".join(f"{name} = ?" for name in fields)
    con.execute(
        f"update job_records set {assignments} where job_id = ?", [*fields.values(), job_id]
    )


def _link(
    job_id: str | None,
    brief_id: str | None,
    flag_id: str | None,
    note: str | None,
    claims: Sequence[Expectation],
) -> Row:
    keys = {"job_id": job_id, "brief_id": brief_id, "flag_id": flag_id, "note": note}
    return keys | {"expectations": [c.model_dump(mode="json") for c in claims], "linked_at": now()}


def propose(con: Connection, brief_id: str, plans: Plans, flags: Sequence[str]) -> None:
    """Make these the brief's plans. `flags` holds the flag id of each planned sighting.

    A job with results that gains, loses or keeps a claim here is marked, to be weighed again.
    """
    flag_ids = [None if plan.doubt is None else flags[plan.doubt] for plan in plans.jobs]
    known = _known(con, plans.jobs, flag_ids) if plans.jobs else []
    query = "delete from job_link_records where brief_id = ? returning job_id, expectations"
    earlier = [row for row in rows(con, query, [brief_id]) if row["job_id"]]
    links = [_link(None, brief_id, flags[n], note, []) for n, note in plans.notes.items()]
    new: dict[str, Row] = {}
    shared = column(con, "select distinct job_id from job_link_records") if earlier else []
    for plan, flag_id in zip(plans.jobs, flag_ids, strict=True):
        same = _same_question(plan, flag_id, known)
        job_id = same["job_id"] if same else plan.id
        links.append(_link(job_id, brief_id, flag_id, None, plan.expectations))
        if same is None:
            new[job_id] = _proposed(job_id, plan.topic, plan.job)
            continue
        stored = Job.model_validate_json(same["definition"])
        is_revised = job_id not in shared and any(row["job_id"] == job_id for row in earlier)
        if same["state"] == JobState.PROPOSED and (is_revised or _knows_more(plan.job, stored)):
            _redefine(con, job_id, plan.job)
    insert(con, "job_records", list(new.values()))
    insert(con, "job_link_records", links)
    if earlier:
        _drop_proposals_without_cause(con)
    if earlier or plans.jobs:
        linked = [row for row in [*earlier, *links] if row["job_id"]]
        claims = [c for row in earlier for c in measurements.expectations(row)]
        claims += [claim for plan in plans.jobs for claim in plan.expectations]
        measurements.mark_to_weigh(con, [r["job_id"] for r in linked], [c.claim_id for c in claims])


def withdraw(con: Connection, brief_id: str) -> None:
    """Take back the brief's plans, and the proposals that nothing else gave rise to."""
    propose(con, brief_id, Plans(jobs=[], notes={}), [])


def _known(con: Connection, plans: Sequence[Plan], flag_ids: Sequence[str | None]) -> list[Row]:
    query = f"""
        select distinct j.job_id, j.topic, j.state, j.definition, k.flag_id
        from job_records j left join {LINKS} k using (job_id)
        where j.job_id {AMONG}
            or k.flag_id {AMONG}
        order by j.job_id
    """
    return rows(con, query, [json_list(plan.id for plan in plans), json_list(flag_ids)])


def _same_question(plan: Plan, flag_id: str | None, known: Sequence[Row]) -> Row | None:
    """The stored job that asks the plan's question: it has the plan's id, or its flag and topic.

    So a flag that is carried over keeps its job, whichever conditions each day repeats.
    """
    same = [row for row in known if row["job_id"] == plan.id]
    carried = [r for r in known if flag_id and (r["flag_id"], r["topic"]) == (flag_id, plan.topic)]
    return next(iter(same + carried), None)


def _knows_more(planned: Job, stored: Job) -> bool:
    def knowledge(job: Job) -> tuple[int, int]:
        return len(job.arms), -len(job.assumptions)

    return knowledge(planned) > knowledge(stored)


def _drop_proposals_without_cause(con: Connection) -> None:
    con.execute("""
        delete from job_records where state = 'proposed' and topic is not null and job_id not in (
            select job_id from job_link_records where job_id is not null
            union select job_id from series_records where job_id is not null
        )
    """)


def add(con: Connection, file: JobFile) -> str:
    """Propose a job file's job, unless it is there already. Returns its id."""
    known = _select(con, "job_id in (?, ?)", file.id, file.former_id)
    job_id = known[0].id if known else file.id
    if not known:
        insert(con, "job_records", [_proposed(job_id, None, file.job)])
    elif known[0].state not in (JobState.APPROVED, JobState.DONE, *IN_FLIGHT):
        _redefine(con, job_id, file.job)  # undoes the --set of an approval that came to nothing
    flag_id = resolve(con, file.flag) if file.flag else None
    if file.flag and not flag_id:
        raise InputError(f"no flag has the id {file.flag}; `claimflow flags` lists them")
    claims = [expectation(con, claim_id) for claim_id in file.claims]
    if flag_id:
        query = f"select expectations from {LINKS} where flag_id = ? and brief_id is not null"
        accounts = [measurements.expectations(row) for row in rows(con, query, [flag_id])]
        claims = claims + max(accounts or [[]], key=len)
    con.execute("delete from job_link_records where job_id = ? and brief_id is null", [job_id])
    if flag_id or claims:
        insert(con, "job_link_records", [_link(job_id, None, flag_id, None, claims)])
    measurements.mark_to_weigh(con, [job_id])
    return job_id


def expectation(con: Connection, claim_id: str) -> Expectation:
    if claim := measurements.as_now_stated(con, claim_id):
        return claim
    raise InputError(f"no claim with the id {claim_id} gives a figure that a job can measure")


def _select(con: Connection, condition: str, *values: object) -> list[StoredJob]:
    query = f"""
        select job_id, flag_id, state, note, approved_by, attempts, log_tail, definition
        from jobs where {condition} order by proposed_at, job_id
    """
    return [
        StoredJob(
            id=row.pop("job_id"),
            flag=row.pop("flag_id"),
            state=JobState(row.pop("state")),
            job=Job.model_validate_json(row.pop("definition")),
            **row,
        )
        for row in rows(con, query, values)
    ]


def listing(con: Connection, state: JobState | None = None) -> list[StoredJob]:
    return _select(con, "state = coalesce(?, state)", state and state.value)


def find(con: Connection, prefix: str) -> StoredJob:
    """The job with this id, or the only one whose id starts with `prefix`."""
    found = _select(con, "starts_with(job_id, ?)", prefix) if prefix else []
    if len(found) > 1:
        raise InputError(f"{len(found)} jobs have an id that starts with {prefix}")
    if not found:
        raise InputError(f"no job has the id {prefix}; `claimflow jobs list` shows them")
    return found[0]


def claims_of(con: Connection, job_id: str) -> list[Expectation]:
    return [claim for _, claims in measurements.links(con, job_id) for claim in claims]


def brief_paths(con: Connection, claims: Sequence[Expectation]) -> dict[str, str]:
    """The path of the brief that makes each claim, by the claim's id."""
    query = f"""
        select claim_id, path from claim_records join brief_records using (brief_id)
        where claim_id {AMONG}
    """
    found = rows(con, query, [json_list(claim.claim_id for claim in claims)])
    return {row["claim_id"]: row["path"] for row in found}


def claim_ids_by_job(con: Connection, brief_id: str) -> dict[str, set[str]]:
    """The jobs that were planned from a brief, each with those of its claims that it bears on."""
    query = """
        select job_id, expectations from job_link_records where brief_id = ? and job_id is not null
    """
    found: dict[str, set[str]] = defaultdict(set)
    for row in rows(con, query, [brief_id]):
        found[row["job_id"]] |= {claim.claim_id for claim in measurements.expectations(row)}
    return dict(found)


def without_brief(con: Connection) -> list[str]:
    """The jobs that only a file asked for, the latest first."""
    query = """
        select job_id from job_records anti join (
            from job_link_records where brief_id is not null
        ) using (job_id) order by proposed_at desc
    """
    return column(con, query)


def of_flags(con: Connection) -> dict[str, tuple[list[str], str]]:
    """For each flag, its jobs and a sentence on them, or on why it has none."""
    query = f"""
        select k.flag_id, k.job_id, arg_max(k.note, k.linked_at) as note, j.state, j.question
        from {LINKS} k left join job_records j using (job_id)
        where k.flag_id is not null group by all order by min(k.linked_at), k.job_id
    """
    by_flag = defaultdict(list)
    for row in rows(con, query):
        by_flag[row["flag_id"]].append(row)
    result = {}
    for flag_id, links in by_flag.items():
        planned = [row for row in links if row["job_id"]]
        notes = [f"Job {row['job_id']} ({row['state']}): {row['question']}" for row in planned]
        result[flag_id] = [row["job_id"] for row in planned], " ".join(notes) or links[0]["note"]
    return result


def set_state(con: Connection, job_id: str, state: JobState, note: str | None = None) -> None:
    query = "update job_records set state = ?, note = ? where job_id = ?"
    con.execute(query, [state.value, note, job_id])


def approve(
    con: Connection, prefix: str, settings: Sequence[str], author: str, *, again: bool = False
) -> StoredJob:
    stored = find(con, prefix)
    if stored.state in IN_FLIGHT:
        raise InputError(f"job {stored.id} is {stored.state}; cancel it first")
    if stored.state is JobState.DONE and not again:
        raise InputError(f"job {stored.id} is done; for more restarts, add --again")
    job = with_settings(stored.job, settings)
    if job.missing_models:
        raise InputError(f"job {stored.id} needs a model: add{wording.model_options(job)}")
    _redefine(con, stored.id, job)
    set_state(con, stored.id, JobState.APPROVED)
    con.execute(
        "update job_records set approval = approval + 1, approved_by = ?, approved_at = now() "
        "where job_id = ?",
        [author, stored.id],
    )
    return find(con, stored.id)
