-- The order of briefs within their series.
create table edition_records (
    brief_id varchar not null,
    path varchar not null,
    name varchar not null,           -- from the path and the settings
    series varchar not null,         -- the name, or the one that the brief had before a move
    position varchar not null,
    brief_date date
);

-- One doubt in one brief. A flag is a chain of these, and its id is that of one of them.
create table sighting_records (
    sighting_id varchar not null,
    brief_id varchar not null,
    ordinal integer not null,
    flag_id varchar not null,
    follows varchar,
    trace json not null,
    label varchar not null,
    line integer not null,
    title varchar not null,
    risk varchar,
    closed boolean not null,
    carried_from varchar,
    cited_date date,
    cited_label varchar,
    claims varchar[] not null,
    digest varchar not null,         -- of the doubt's text
    kind varchar not null,
    thin boolean not null,           -- too little to assess: an earlier day's finding stands
    provisional boolean not null,
    outcome varchar,
    finding varchar not null,
    next_step varchar not null,
    evidence json not null,
    grid json,
    not_looked_up varchar[] not null,
    facts varchar[] not null,        -- a finding has changed when it holds a new one
    figure varchar,                  -- the digits of a figure with a single source
    origins varchar[] not null,
    replaced_finding varchar,        -- what an earlier run on the same brief found
    stored_at timestamptz not null
);

create table flag_aliases (
    alias varchar not null,
    flag_id varchar not null
);

comment on table flag_aliases is 'Ids of flags that a late brief showed to be part of another.';
comment on column flag_aliases.alias is 'The former id.';
comment on column flag_aliases.flag_id is 'The id that it now stands for; joins to flags.';

-- Append-only. Here and below, flag_id is the id at the time, and may since be an alias.
create table flag_decision_records (
    flag_id varchar not null,
    state varchar not null,
    author varchar not null,
    note varchar not null,
    decided_at timestamptz not null,
    state_in_briefs varchar not null,
    finding varchar not null,
    facts varchar[] not null
);

create table flag_measurement_records (
    flag_id varchar not null,
    job_id varchar not null,
    text varchar not null,
    evidence json not null,
    added_at timestamptz not null
);

create view flag_history as
with chained as (
    select
        s.sighting_id, b.series, b.position, b.brief_date,
        last_value(case when not s.thin then s.sighting_id end ignore nulls) over (
            partition by s.flag_id order by b.position, s.ordinal
            rows between unbounded preceding and 1 preceding
        ) as earlier_id
    from sighting_records s
    join edition_records b using (brief_id)
)
select
    s.flag_id, b.path as brief, c.brief_date, s.label, s.line, s.title,
    a.kind, s.risk, s.closed, s.carried_from, a.outcome, a.finding, a.next_step,
    case
        when a.sighting_id = s.sighting_id then coalesce(
            s.replaced_finding,
            case when not list_has_all(e.facts, s.facts) and e.finding <> s.finding then e.finding end
        )
    end as previous_finding,
    a.evidence, a.grid, a.not_looked_up, a.provisional, a.facts, s.claims, c.series,
    c.position, s.ordinal, s.stored_at, s.brief_id
from chained c
join sighting_records s using (sighting_id)
join brief_records b on b.brief_id = s.brief_id
left join sighting_records e on e.sighting_id = c.earlier_id
join sighting_records a
    on a.sighting_id = case when s.thin then coalesce(c.earlier_id, s.sighting_id) else s.sighting_id end;

comment on view flag_history is 'One row for each flag in each brief that carries it, with what was found then.';
comment on column flag_history.flag_id is 'Joins to flags.';
comment on column flag_history.brief is 'The absolute path of the brief.';
comment on column flag_history.brief_date is 'The date that the brief gives itself, if any.';
comment on column flag_history.label is 'The label in this brief, such as C2.';
comment on column flag_history.line is 'The line at which the doubt starts, from 1.';
comment on column flag_history.title is 'The heading of the doubt in this brief.';
comment on column flag_history.kind is 'The kind of doubt.';
comment on column flag_history.risk is 'The level that the author gives: low, medium, medium-high or high.';
comment on column flag_history.closed is 'This brief says that the doubt is settled.';
comment on column flag_history.carried_from is 'The day and label from which the brief says that it carries the doubt.';
comment on column flag_history.outcome is 'The finding in a word or two.';
comment on column flag_history.finding is 'What the evidence showed. A bare repeat keeps the finding of the day before.';
comment on column flag_history.next_step is 'What would settle the doubt.';
comment on column flag_history.previous_finding is 'The finding before, where this one holds something new.';
comment on column flag_history.evidence is 'Quotes and computations: source, locator and quote.';
comment on column flag_history.grid is 'The table of conflicting measurements: columns and rows.';
comment on column flag_history.not_looked_up is 'What could not be looked up, and why.';
comment on column flag_history.provisional is 'Something could not be read, and a later run will try again.';
comment on column flag_history.facts is 'What was established, free of wording.';
comment on column flag_history.claims is 'The ids of the claims within the doubt; they join to verdicts.';
comment on column flag_history.series is 'The series of briefs.';
comment on column flag_history.position is 'Orders the briefs of a series.';
comment on column flag_history.ordinal is 'Orders the doubts of a brief, from 0.';
comment on column flag_history.stored_at is 'When the doubt was first read in this brief.';
comment on column flag_history.brief_id is 'Joins to briefs.';

create view flags as
with sightings as (
    select s.*, b.position, b.brief_date from sighting_records s join edition_records b using (brief_id)
),
named_days as (
    select flag_id, brief_date as day, label, position from sightings
    union all
    select flag_id, cited_date, cited_label, '' from sightings where cited_date is not null
),
days as (
    select flag_id, day, arg_max(label, position) as label from named_days group by flag_id, day
),
spans as (
    select
        flag_id, min(day) as first_seen,
        map_from_entries(
            list({'key': coalesce(day::varchar, 'undated'), 'value': label}) filter (label is not null)
        ) as labels
    from (select * from days order by day)
    group by flag_id
),
ends as (
    select
        flag_id, count(distinct brief_id) as briefs,
        arg_max(brief_id, position) as brief_id, arg_max(ordinal, position) as ordinal,
        arg_max(risk, position) as risk
    from sightings
    group by flag_id
),
successors as (
    select brief_id, lead(brief_id) over (partition by series order by position) as next_id
    from edition_records
),
aliases as (
    select flag_id, list(alias order by alias) as aliases from flag_aliases group by flag_id
),
decisions as (
    select d.* replace (coalesce(a.flag_id, d.flag_id) as flag_id)
    from flag_decision_records d
    left join flag_aliases a on a.alias = d.flag_id
    qualify row_number() over (partition by coalesce(a.flag_id, d.flag_id) order by decided_at desc) = 1
),
measured as (
    select
        coalesce(a.flag_id, m.flag_id) as flag_id, string_agg(text, ' ' order by added_at) as text,
        list(text) as facts, list(evidence order by added_at) as evidence, max(added_at) as added_at
    from flag_measurement_records m
    left join flag_aliases a on a.alias = m.flag_id
    group by all
),
latest as (
    select
        h.* exclude (risk, facts), e.risk, e.briefs, n.next_id,
        list_concat(h.facts, coalesce(m.facts, [])) as facts,
        m.text as measured, m.evidence as measured_evidence,
        case when m.added_at > h.stored_at then h.finding end as before_measuring,
        case
            when h.closed then 'resolved' when n.next_id is not null then 'dropped' else 'open'
        end as state_in_briefs
    from ends e
    join flag_history h using (brief_id, ordinal)
    join successors n using (brief_id)
    left join measured m on m.flag_id = e.flag_id
),
decided as (
    -- Only `resolved` outlasts what the briefs do next: a flag kept open can still be dropped.
    select
        l.*, coalesce(d.state, l.state_in_briefs) as state, d.author, d.note, d.decided_at,
        coalesce(not list_has_all(d.facts, l.facts), false) as look_again, d.finding as decided_on
    from latest l
    left join decisions d
        on d.flag_id = l.flag_id and (d.state = 'resolved' or d.state_in_briefs = l.state_in_briefs)
)
select
    f.flag_id, f.label, f.kind, f.state, f.risk, f.title, s.first_seen, f.brief_date as last_seen,
    f.brief_date - s.first_seen as age_days, s.labels, f.outcome,
    concat_ws(' ', f.finding, f.measured) as finding, f.next_step,
    coalesce(case when f.look_again then f.decided_on end, f.before_measuring, f.previous_finding)
        as previous_finding,
    f.not_looked_up, f.provisional, f.carried_from, f.brief, f.line, f.briefs, f.series,
    case when f.state = 'dropped' and f.author is null then f.next_id end as dropped_by,
    f.author as decided_by, f.note as decision_note, f.decided_at, f.look_again, f.state_in_briefs,
    f.evidence, f.grid, f.measured, f.measured_evidence, f.facts, f.claims,
    coalesce(a.aliases, []) as aliases, f.brief_id
from decided f
join spans s using (flag_id)
left join aliases a using (flag_id);

comment on view flags is 'One row for each flagged doubt, followed across the briefs of its series.';
comment on column flags.flag_id is 'Stays the same from brief to brief, whatever the label.';
comment on column flags.label is 'The label in the latest brief that carries it, such as C2.';
comment on column flags.kind is 'version_advice, conflicting_measurements, single_source, maturity, method_or_artifact or other.';
comment on column flags.state is 'open, resolved, or dropped: a later brief omits it and nobody closed it.';
comment on column flags.risk is 'The level that the author last gave: low, medium, medium-high or high.';
comment on column flags.title is 'The latest heading of the doubt.';
comment on column flags.first_seen is 'The first day on which a brief raised it, or from which one says that it is carried.';
comment on column flags.last_seen is 'The date of the latest brief that carries it.';
comment on column flags.age_days is 'The days from first_seen to last_seen.';
comment on column flags.labels is 'Its label by day.';
comment on column flags.outcome is 'The finding in a word or two, such as "not comparable".';
comment on column flags.finding is 'What the evidence shows, measurements included.';
comment on column flags.next_step is 'What would settle the doubt.';
comment on column flags.previous_finding is 'The finding before, where the latest one holds something new.';
comment on column flags.not_looked_up is 'What could not be looked up, and why.';
comment on column flags.provisional is 'Something could not be read, and a later run will try again.';
comment on column flags.carried_from is 'The day and label from which the latest brief says that it carries the doubt.';
comment on column flags.brief is 'The absolute path of the latest brief that carries it.';
comment on column flags.line is 'The line at which it starts in that brief, from 1.';
comment on column flags.briefs is 'How many briefs carry it.';
comment on column flags.series is 'The series of briefs: folder and file name less the date, unless a setting names it.';
comment on column flags.dropped_by is 'The id of the first brief to omit it, while it is dropped; joins to briefs.';
comment on column flags.decided_by is 'The person whose decision stands.';
comment on column flags.decision_note is 'The note that came with that decision.';
comment on column flags.decided_at is 'When that decision was made.';
comment on column flags.look_again is 'The evidence has changed since a person decided.';
comment on column flags.state_in_briefs is 'The state that the briefs alone give it.';
comment on column flags.evidence is 'Quotes and computations: source, locator and quote.';
comment on column flags.grid is 'The table of conflicting measurements: columns and rows.';
comment on column flags.measured is 'The part of the finding that comes from measurement jobs.';
comment on column flags.measured_evidence is 'The evidence of each of those jobs.';
comment on column flags.facts is 'What is established, free of wording. A new one changes the finding.';
comment on column flags.claims is 'The ids of its claims in the latest brief; they join to verdicts.';
comment on column flags.aliases is 'Former ids, which a late brief showed to be this flag.';
comment on column flags.brief_id is 'The latest brief that carries it; joins to briefs.';
