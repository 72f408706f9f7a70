alter table brief_records add column living boolean default false;
alter table brief_records add column author varchar;
alter table claim_records add column fix json;

-- What a number or a statement is recognised by in other documents: a row for each wording.
-- Rows stay when an edit removes the claim, since a ruling on it still holds.
create table signature_records (
    claim_id varchar not null,
    brief_id varchar not null,
    ordinal integer not null,
    keys varchar[] not null,         -- what it is looked up by
    subject varchar,
    metric varchar,
    dimension varchar,               -- null for a statement
    base_value double,
    value double,
    unit varchar,
    conditions map(varchar, varchar),
    signature json not null
);

-- Rulings that are no decision on a stored claim: imported ones, attached sources, and those of
-- briefs that have been forgotten.
create table ruling_records (
    ruling_id varchar primary key,
    ruling json not null,
    file varchar,
    stored_at timestamptz not null
);

create or replace view briefs as
select
    brief_id, path as brief, brief_date, title, revision, first_checked_at, checked_at, author,
    living
from brief_records;

comment on view briefs is 'One row for each brief: a path and a date.';
comment on column briefs.brief_id is 'Stays the same when the file is edited or moved.';
comment on column briefs.brief is 'The absolute path of the file.';
comment on column briefs.brief_date is 'The date that the brief gives itself, if any.';
comment on column briefs.title is 'The title of the brief.';
comment on column briefs.revision is 'Counts from 1, and rises with each edit.';
comment on column briefs.first_checked_at is 'When the brief was first verified.';
comment on column briefs.checked_at is 'When its checks last ran.';
comment on column briefs.author is 'Who a line at its top says wrote it, if one does.';
comment on column briefs.living is 'It is one document whatever its date.';

create view figures as
select
    v.claim_id, v.brief, v.brief_date, s.subject, s.metric, s.value, s.unit, v.source, v.status,
    s.conditions, s.dimension, s.base_value, v.text, v.line, v.sentence, v.brief_id
from verdicts v
left join signature_records s on s.claim_id = v.claim_id and s.ordinal = 0
where v.kind = 'number';

comment on view figures is 'One row for each number claim, with what it is taken to be about.';
comment on column figures.claim_id is 'Joins to verdicts.';
comment on column figures.brief is 'The absolute path of the brief.';
comment on column figures.brief_date is 'The date that the brief gives itself, if any.';
comment on column figures.subject is 'The system that it is about, as the brief spells it.';
comment on column figures.metric is 'A metric of the vocabulary, such as ttft or throughput.';
comment on column figures.value is 'In its unit, without sign. Of a range, the lower end.';
comment on column figures.unit is 'One spelling for each unit, such as ms or token/s. Null for a count.';
comment on column figures.source is 'arxiv:<id>, an address, note:<path> or a name.';
comment on column figures.status is 'The status that stands.';
comment on column figures.conditions is 'Those that the brief states, by kind: hardware, model, concurrency and so on.';
comment on column figures.dimension is 'Such as time, ratio or token_rate.';
comment on column figures.base_value is 'In the base unit of the dimension, such as seconds, for comparing.';
comment on column figures.text is 'The figure as written.';
comment on column figures.line is 'The line of the first mention, from 1.';
comment on column figures.sentence is 'The sentence that holds it.';
comment on column figures.brief_id is 'Joins to briefs.';
