create table job_records (
    job_id varchar not null,
    topic varchar,                   -- the question less its conditions; null for a job file
    definition json not null,
    question varchar not null,
    model varchar,
    arms varchar[] not null,
    hardware varchar not null,
    assumptions varchar[] not null,
    risk varchar not null,
    gpu_hours double not null,
    state varchar not null,
    note varchar,
    approval integer not null,       -- rises with each approval; retries are counted within one
    approved_by varchar,
    approved_at timestamptz,
    result_id varchar,               -- the last attempt that succeeded
    proposed_at timestamptz not null
);

-- What a job bears on. A flag without a job has a row too, for its note.
create table job_link_records (
    job_id varchar,
    brief_id varchar,                -- null for a link that a job file made
    flag_id varchar,                 -- as it was then: read it through flag_aliases
    note varchar,
    expectations json not null,
    linked_at timestamptz not null
);

create table attempt_records (
    attempt_id varchar not null,
    job_id varchar not null,
    approval integer not null,
    approved_by varchar not null,
    definition json not null,
    queue varchar,                   -- null for a run on this machine
    workers varchar,
    flow_run_id varchar,
    to_stop boolean not null,        -- cancelled here, and not yet in Prefect
    gpu_hours double not null,       -- the estimate, until the attempt ends
    fault varchar,
    reason varchar,
    log_tail varchar,
    began_at timestamptz not null,
    ended_at timestamptz
);

create table series_records (
    series_id varchar not null,
    position integer not null,
    job_id varchar,
    attempt_id varchar,
    tool varchar not null,
    file varchar,
    arm varchar not null,
    engine varchar,
    engine_version varchar,
    model varchar,
    device varchar,
    gpu varchar,
    gpu_variant varchar,
    gpus integer,
    prefix_cache boolean,
    slots bigint,
    state_dtype varchar,
    state_pool bigint,
    concurrency bigint,
    prompt_tokens bigint,
    shared_prefix_tokens bigint,
    output_tokens bigint,
    requests bigint,
    failed_requests bigint not null,
    seed bigint,
    workload json not null,
    settings json not null,
    stored_at timestamptz not null
);

create table figure_records (
    series_id varchar not null,
    position integer not null,
    metric varchar not null,
    statistic varchar not null,
    unit varchar not null,
    value double not null,
    low double,
    high double,
    samples double[] not null
);

create table weighing_records (
    job_id varchar not null,
    claim_id varchar not null,
    bearing varchar not null,
    reason varchar not null,
    quote varchar not null,
    arm varchar not null
);

create view jobs as
select
    j.job_id, l.flag_id, j.state, j.note, j.question, j.risk, j.arms, j.model, j.hardware,
    j.assumptions, j.gpu_hours as estimated_gpu_hours, coalesce(a.gpu_hours, 0) as spent_gpu_hours,
    coalesce(a.attempts, 0) as attempts, a.log_tail, j.proposed_at, j.approved_by, j.approved_at,
    case when j.state in ('done', 'failed') then a.ended_at end as finished_at, j.definition
from job_records j
left join (
    select k.job_id, arg_max(coalesce(f.flag_id, k.flag_id), k.linked_at) as flag_id
    from job_link_records k left join flag_aliases f on f.alias = k.flag_id
    where k.flag_id is not null
    group by k.job_id
) l on l.job_id = j.job_id
left join (
    select
        job_id, count(*) as attempts, sum(gpu_hours) filter (ended_at is not null) as gpu_hours,
        nullif(arg_max(coalesce(log_tail, ''), began_at), '') as log_tail, max(ended_at) as ended_at
    from attempt_records
    where fault is distinct from 'unfit'
    group by job_id
) a on a.job_id = j.job_id;

comment on view jobs is 'One row for each measurement job, planned from a brief or written as a file.';
comment on column jobs.job_id is 'The same question on another day has the same id.';
comment on column jobs.flag_id is 'The flag that the job answers, if any; joins to flags.';
comment on column jobs.state is 'proposed, approved, dispatched, running, done, failed or cancelled.';
comment on column jobs.note is 'Why the job waits, what it is doing, or why it failed.';
comment on column jobs.question is 'What the job sets out to learn.';
comment on column jobs.risk is 'low, medium, medium-high or high. The highest is dispatched first.';
comment on column jobs.arms is 'The engines and settings that are compared.';
comment on column jobs.model is 'The model to load. Null until a person names one.';
comment on column jobs.hardware is 'What a worker must have.';
comment on column jobs.assumptions is 'The settings that the brief leaves unstated.';
comment on column jobs.estimated_gpu_hours is 'What the job reserves of the daily budget.';
comment on column jobs.spent_gpu_hours is 'What its finished attempts took.';
comment on column jobs.attempts is 'How often it was sent or started, not counting workers that lacked the hardware.';
comment on column jobs.log_tail is 'The last lines of the engine, if the latest attempt failed.';
comment on column jobs.proposed_at is 'When the job was first planned or added.';
comment on column jobs.approved_by is 'Who last approved it.';
comment on column jobs.approved_at is 'When it was last approved.';
comment on column jobs.finished_at is 'When it was done, or failed for good.';
comment on column jobs.definition is 'The whole job: arms, workload, hardware and assumptions.';

create view measurements as
select
    s.job_id, s.arm, f.metric, f.statistic, f.unit, f.value, f.low, f.high, f.samples, s.engine,
    s.engine_version, s.model, s.device, s.gpu, s.gpu_variant, s.gpus, s.prefix_cache, s.slots,
    s.state_dtype, s.state_pool, s.concurrency, s.prompt_tokens, s.shared_prefix_tokens,
    s.output_tokens, s.requests, s.failed_requests, s.seed, s.workload, s.settings, s.tool, s.file,
    s.attempt_id is null or s.attempt_id = j.result_id as is_current, s.stored_at, s.series_id
from figure_records f
join series_records s on s.series_id = f.series_id
left join job_records j on j.job_id = s.job_id;

comment on view measurements is 'One row for each figure of each arm at each concurrency, measured or imported.';
comment on column measurements.job_id is 'Joins to jobs. Null for an import that is tied to none.';
comment on column measurements.arm is 'The engine and settings that were measured.';
comment on column measurements.metric is 'ttft, tpot, latency, throughput, total_throughput, request_rate, cached_fraction or streams.';
comment on column measurements.statistic is 'Taken over the requests of one run: median, mean, p90, p95, p99 or peak.';
comment on column measurements.unit is 'ms, tokens/s, requests/s, fraction or streams.';
comment on column measurements.value is 'The mean of the statistic over the restarts.';
comment on column measurements.low is 'The lower end of its 95% interval across restarts. Null for an import.';
comment on column measurements.high is 'The upper end of its 95% interval across restarts. Null for an import.';
comment on column measurements.samples is 'The statistic in each restart.';
comment on column measurements.engine is 'vllm, sglang, llama.cpp or endpoint. Null where an imported file does not say.';
comment on column measurements.engine_version is 'The version that the running engine reported.';
comment on column measurements.model is 'The model that was served.';
comment on column measurements.device is 'cpu or gpu. Null for an endpoint or an import.';
comment on column measurements.gpu is 'The name of the card, as nvidia-smi gives it.';
comment on column measurements.gpu_variant is 'SXM, PCIe or NVL. Null where the name does not tell.';
comment on column measurements.gpus is 'How many cards the engine had.';
comment on column measurements.prefix_cache is 'Whether the prefix cache was on. cached_fraction says what it did.';
comment on column measurements.slots is 'The limit set on requests that run at once.';
comment on column measurements.state_dtype is 'The type of the state cache of a hybrid model, where it was set.';
comment on column measurements.state_pool is 'The size of that cache, where it was set.';
comment on column measurements.concurrency is 'How many clients sent requests at once.';
comment on column measurements.prompt_tokens is 'The mean length of a prompt, as the engine counted it.';
comment on column measurements.shared_prefix_tokens is 'How many tokens all prompts were made to share.';
comment on column measurements.output_tokens is 'The mean length of a reply, as the engine counted it.';
comment on column measurements.requests is 'How many requests were timed, over all restarts.';
comment on column measurements.failed_requests is 'How many more failed, in an imported run.';
comment on column measurements.seed is 'The seed of the prompts.';
comment on column measurements.workload is 'The load as it was asked for.';
comment on column measurements.settings is 'The command, the cache control, and the settings that the engine resolved.';
comment on column measurements.tool is 'claimflow, or the load generator whose file was imported.';
comment on column measurements.file is 'The imported file.';
comment on column measurements.is_current is 'False once the job has been run again.';
comment on column measurements.stored_at is 'When the result was collected or imported.';
comment on column measurements.series_id is 'Shared by the figures of one arm at one concurrency.';

create view measured_claims as
select w.job_id, w.claim_id, w.bearing, w.reason, w.quote, w.arm from weighing_records w;

comment on view measured_claims is 'What the result of each job says about each claim that it bears on.';
comment on column measured_claims.job_id is 'Joins to jobs.';
comment on column measured_claims.claim_id is 'Joins to verdicts.';
comment on column measured_claims.bearing is 'supports, contradicts, inconclusive or other_conditions. Only the first two change a verdict.';
comment on column measured_claims.reason is 'Why, in one sentence.';
comment on column measured_claims.quote is 'The figure, with its interval and its conditions.';
comment on column measured_claims.arm is 'The arm nearest to the conditions of the claim.';
