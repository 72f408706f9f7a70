-- Set with whatever changes a job's results or claims, and cleared when they have been weighed.
alter table job_records add column to_weigh boolean default true;

alter table attempt_records add column finished_arms varchar[];

alter table series_records add column arrival_rate double;
alter table series_records add column slo_ttft_ms double;
alter table series_records add column slo_tpot_ms double;
alter table series_records add column slo_latency_ms double;
alter table series_records add column factors json default '{}';

create or replace view measurements as
select
    s.job_id, s.arm, f.metric, f.statistic, f.unit, f.value, f.low, f.high, f.samples, s.engine,
    s.engine_version, s.model, s.device, s.gpu, s.gpu_variant, s.gpus, s.prefix_cache, s.slots,
    s.state_dtype, s.state_pool, s.concurrency, s.prompt_tokens, s.shared_prefix_tokens,
    s.output_tokens, s.requests, s.failed_requests, s.seed, s.workload, s.settings, s.tool, s.file,
    s.attempt_id is null or s.attempt_id = j.result_id as is_current, s.stored_at, s.series_id,
    s.arrival_rate, s.slo_ttft_ms, s.slo_tpot_ms, s.slo_latency_ms, s.factors
from figure_records f
join series_records s on s.series_id = f.series_id
left join job_records j on j.job_id = s.job_id;

comment on view measurements is 'One row for each figure of each arm under each load, measured or imported.';
comment on column measurements.job_id is 'Joins to jobs. Null for an import that is tied to none.';
comment on column measurements.arm is 'The engine and settings that were measured.';
comment on column measurements.metric is 'ttft, tpot, itl, latency, throughput, total_throughput, request_rate, goodput, cached_fraction or streams.';
comment on column measurements.statistic is 'Taken over the requests of one run: median, mean, p90, p95, p99 or peak.';
comment on column measurements.unit is 'ms, tokens/s, requests/s, fraction or streams.';
comment on column measurements.value is 'The mean of the statistic over the restarts.';
comment on column measurements.low is 'The lower end of its 95% interval across restarts. Null for an import.';
comment on column measurements.high is 'The upper end of its 95% interval across restarts. Null for an import.';
comment on column measurements.samples is 'The statistic in each restart.';
comment on column measurements.engine is 'vllm, sglang, llama.cpp or endpoint. Null where an imported file does not say.';
comment on column measurements.engine_version is 'The version that the running engine reported.';
comment on column measurements.model is 'The model that was served.';
comment on column measurements.device is 'cpu or gpu. Null for an endpoint, and for an import that nobody has described.';
comment on column measurements.gpu is 'The name of the card, as nvidia-smi gives it.';
comment on column measurements.gpu_variant is 'SXM, PCIe or NVL. Null where the name does not tell.';
comment on column measurements.gpus is 'How many cards the engine had.';
comment on column measurements.prefix_cache is 'Whether the prefix cache was on. cached_fraction says what it did.';
comment on column measurements.slots is 'The limit set on requests that run at once.';
comment on column measurements.state_dtype is 'The type of the state cache of a hybrid model, where it was set.';
comment on column measurements.state_pool is 'The size of that cache, where it was set.';
comment on column measurements.concurrency is 'How many clients sent requests at once.';
comment on column measurements.prompt_tokens is 'The mean length of a prompt, as the engine counted it.';
comment on column measurements.shared_prefix_tokens is 'How many tokens all prompts were made to share, with those of the chat template.';
comment on column measurements.output_tokens is 'The mean length of a reply, as the engine counted it.';
comment on column measurements.requests is 'How many requests were timed, over all restarts.';
comment on column measurements.failed_requests is 'How many more failed, in an imported run.';
comment on column measurements.seed is 'The seed of the prompts.';
comment on column measurements.workload is 'The load as it was asked for.';
comment on column measurements.settings is 'The command, the cache control, and the settings that the engine resolved.';
comment on column measurements.tool is 'claimflow, or the load generator whose file was imported.';
comment on column measurements.file is 'The imported file.';
comment on column measurements.is_current is 'False once a later result has taken in or replaced this one.';
comment on column measurements.stored_at is 'When the result was collected or imported.';
comment on column measurements.series_id is 'Shared by the figures of one arm under one load.';
comment on column measurements.arrival_rate is 'Requests sent a second, where they did not wait for replies.';
comment on column measurements.slo_ttft_ms is 'The limit on TTFT within which a request counts for goodput.';
comment on column measurements.slo_tpot_ms is 'The same for TPOT.';
comment on column measurements.slo_latency_ms is 'The same for the whole request.';
comment on column measurements.factors is 'The levels of the other factors that the arm set, such as kv_dtype, and its own arguments.';

-- Append-only. Conditions of a claim that a person has found in its source.
create table condition_records (
    claim_id varchar not null,
    conditions json not null,        -- a null takes an earlier value back
    author varchar not null,
    recorded_at timestamptz not null
);

alter table weighing_records add column metric varchar;
alter table weighing_records add column statistic varchar;
alter table weighing_records add column unit varchar;
alter table weighing_records add column claimed double;
alter table weighing_records add column measured double;
alter table weighing_records add column low double;
alter table weighing_records add column high double;
alter table weighing_records add column restarts integer;
alter table weighing_records add column outcome varchar;
alter table weighing_records add column more_restarts integer;
alter table weighing_records add column conditions json;
alter table weighing_records add column baseline_arm varchar;

create or replace view measured_claims as
select
    w.job_id, w.claim_id, w.bearing, w.reason, w.quote, w.arm, w.metric, w.statistic, w.unit,
    w.claimed, w.measured, w.low, w.high, w.restarts, w.outcome, w.more_restarts, w.conditions,
    w.baseline_arm, g.authors as conditions_given_by
from weighing_records w
left join (
    select claim_id, list(distinct author order by author) as authors
    from condition_records group by claim_id
) g on g.claim_id = w.claim_id;

comment on view measured_claims is 'What the result of each job says about each claim that it bears on.';
comment on column measured_claims.job_id is 'Joins to jobs.';
comment on column measured_claims.claim_id is 'Joins to verdicts.';
comment on column measured_claims.bearing is 'supports, contradicts, inconclusive or other_conditions. Only the first two change a verdict.';
comment on column measured_claims.reason is 'Why, in one sentence.';
comment on column measured_claims.quote is 'The figure, with its interval and its conditions.';
comment on column measured_claims.arm is 'The arm nearest to the conditions of the claim.';
comment on column measured_claims.metric is 'The figure that was compared with the claim, as in measurements.';
comment on column measured_claims.statistic is 'Its statistic, such as median or p99.';
comment on column measured_claims.unit is 'Of claimed, measured, low and high: as in measurements, or ratio.';
comment on column measured_claims.claimed is 'The value that the brief gives. A gain of 106% is the ratio 2.06.';
comment on column measured_claims.measured is 'The mean over the restarts.';
comment on column measured_claims.low is 'The lower end of its 95% interval. Null for an import.';
comment on column measured_claims.high is 'The upper end of its 95% interval. Null for an import.';
comment on column measured_claims.restarts is 'How many restarts the interval rests on.';
comment on column measured_claims.outcome is 'replicated, smaller, larger, reversed or too noisy. Null for a level under other conditions. It changes no status.';
comment on column measured_claims.more_restarts is 'About how many more would settle a noisy outcome. Null if 100 would not.';
comment on column measured_claims.conditions is 'Those of the run.';
comment on column measured_claims.baseline_arm is 'The arm that a ratio divides by.';
comment on column measured_claims.conditions_given_by is 'Who has recorded conditions that the brief leaves out.';
