-- Files that the last run to meet them could not read or check.
create table problem_records (
    path varchar primary key,
    reason varchar not null,
    our_fault boolean not null,
    dismissed boolean not null default false
);

-- Null where an earlier release stored the doubt.
alter table sighting_records add column last_line integer;

-- The `silence` setting, as the last command found it.
create table silenced_rules (rule varchar not null);

create view grades as
select
    c.claim_id, c.kind,
    case
        when v.status = 'contradicted' then 'wrong'
        when v.status = 'not_found' and not v.provisional then 'missing'
        when v.status = 'needs_review' and (
            c.kind <> 'statement' or v.suggestion = 'contradicted'
            or v.suggestion = 'not_found' and not v.provisional
        ) then 'doubtful'
        when v.status <> 'supported' then 'unchecked'
        when starts_with(v.decided_by, 'person:') then 'accepted'
        when starts_with(v.decided_by, 'measurement:') then 'measured'
        when c.kind in ('arithmetic', 'count', 'consistency') then 'consistent'
        when starts_with(c.source, 'note:') then 'noted'
        else 'confirmed'
    end as grade,
    c.brief_id
from claim_records c
join verdict_records v on v.verdict_id = c.verdict_id
where c.position is not null
    and (v.status = 'supported' or v.rule not in (select rule from silenced_rules));

comment on view grades is 'What each standing verdict amounts to for a reader. Reports count and colour by it. Silenced findings have no row.';
comment on column grades.claim_id is 'Joins to verdicts.';
comment on column grades.kind is 'The kind of claim.';
comment on column grades.grade is 'wrong, doubtful, missing (from a source read whole), confirmed (by a source), noted (by a local note only), measured, accepted (by a person), consistent (with the brief only) or unchecked.';
comment on column grades.brief_id is 'Joins to briefs.';

create view queue as
with findings as materialized (
    select
        c.claim_id, c.brief_id, c.line, c.text, c.mentions, v.reason, v.flipped,
        coalesce(v.doubt, 0) as doubt,
        (v.rule = 'decision' or v.rule = 'ruling-repeated' and v.status <> 'contradicted')
            and not c.look_again as is_decided,
        case
            when g.grade = 'wrong' and not c.look_again then 'fix'
            when c.look_again or v.flipped then 'look_again'
            when c.kind in ('count', 'consistency') and v.rule not in ('values-differ', 'figure-drifted')
                or v.rule in ('id-placeholder', 'note-missing') then 'tidy'
            when g.grade = 'doubtful' then 'decide'
            else 'find_source'
        end as action,
        -- The narrowest account of a fault speaks for it.
        list_position(
            ['citation', 'number', 'version', 'arithmetic', 'statement', 'consistency', 'count'],
            c.kind
        ) as breadth
    from grades g
    join claim_records c using (claim_id)
    join verdict_records v on v.verdict_id = c.verdict_id
    where g.grade in ('wrong', 'doubtful', 'missing') or c.look_again or v.flipped
),
actions as (
    select unnest(names) as action, generate_subscripts(names, 1) as severity
    from (select [
        'unreadable', 'fix', 'look_again', 'decide', 'find_source', 'settle', 'approve', 'tidy'
    ] as names)
),
places as materialized (
    select claim_id, brief_id, precedence, place.line, place.start, place."end"
    from (
        select
            claim_id, brief_id, {'a': severity, 'b': breadth, 'c': claim_id} as precedence,
            unnest(from_json(mentions, '[{"line": "int", "start": "int", "end": "int"}]')) as place
        from findings join actions using (action)
        -- A finding that a person has confirmed still speaks for those around it.
        where action = 'fix' or not is_decided
    )
),
outranked as materialized (
    select a.claim_id, b.claim_id as by_id, b.precedence
    from places a
    join places b on (a.brief_id, a.line) = (b.brief_id, b.line)
    where a.start < b."end" and b.start < a."end" and b.precedence < a.precedence
),
echoes as materialized (
    select claim_id, arg_min(by_id, precedence) as of_id
    from outranked
    where by_id not in (select claim_id from outranked)
    group by claim_id
),
doubts as materialized (
    select flag_id, state, risk, label, title, finding, line, look_again, decided_by, brief_id,
        dropped_by
    from flags
),
entries as (
    select
        f.claim_id as id, 'claim' as subject, f.action, f.brief_id, null as path, f.line, f.text,
        f.reason, coalesce(e.ids, []) as echoes,
        case when f.flipped then 0 else f.breadth end as rank, f.doubt
    from findings f
    left join (
        select of_id, list(claim_id order by claim_id) as ids from echoes group by of_id
    ) e on e.of_id = f.claim_id
    where not f.is_decided and f.claim_id not in (select claim_id from echoes)

    union all
    select
        flag_id, 'flag', case when look_again then 'look_again' else 'settle' end,
        coalesce(dropped_by, brief_id), null, case when dropped_by is null then line end,
        trim(label || ' ' || title), finding, [],
        case
            when state = 'dropped' then 0
            else coalesce(list_position(['high', 'medium-high', 'medium', 'low'], risk), 3)
        end,
        0
    from doubts
    where look_again or state <> 'resolved' and decided_by is null

    union all
    select
        j.job_id, 'job', 'approve', k.brief_id, null, k.line, j.question,
        coalesce(j.note, 'It runs once a person approves it.'), [],
        list_position(['high', 'medium-high', 'medium', 'low'], j.risk), 0
    from jobs j
    left join doubts f using (flag_id)
    left join (
        select job_id, brief_id, (expectations ->> '$[0].line')::integer as line
        from job_link_records join brief_records using (brief_id)
        qualify row_number() over (
            partition by job_id order by brief_date desc nulls last, linked_at desc
        ) = 1
    ) k using (job_id)
    where j.state in ('proposed', 'failed') and f.state is distinct from 'resolved'

    union all
    select path, 'file', 'unreadable', null, path, null, parse_filename(path), reason, [], 0, 0
    from problem_records
    where not dismissed
)
select
    row_number() over (
        order by a.severity, b.brief_date desc nulls last, e.rank, e.doubt desc, b.path, e.line, e.id
    ) as position,
    e.action, e.subject, e.id, coalesce(b.path, e.path) as brief, b.brief_date, e.line, e.text,
    e.reason, e.echoes, e.brief_id
from entries e
join actions a using (action)
left join brief_records b using (brief_id)
order by position;

comment on view queue is 'What needs a person: one row for each fault, the worst first and housekeeping last.';
comment on column queue.position is 'The place in the queue, from 1: by action, and then the latest brief first.';
comment on column queue.action is 'unreadable, fix, look_again, decide, find_source, settle (a flag), approve (a job) or tidy.';
comment on column queue.subject is 'claim, flag, job or file.';
comment on column queue.id is 'Joins to verdicts, flags or jobs. For a file, its path.';
comment on column queue.brief is 'The absolute path of the brief. Null for a job that no brief gave rise to.';
comment on column queue.brief_date is 'The date that the brief gives itself, if any.';
comment on column queue.line is 'Where it stands in the brief, from 1. Null for a flag that the brief has dropped.';
comment on column queue.text is 'The claim, the flag or the question of the job.';
comment on column queue.reason is 'What was found.';
comment on column queue.echoes is 'The ids of other claims that the same words make wrong or doubtful.';
comment on column queue.brief_id is 'Joins to briefs.';
