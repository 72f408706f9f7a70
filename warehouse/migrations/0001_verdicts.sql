-- Tables are private and may change with a migration. Views are the public interface.
-- No lambda may stand in a view: DuckDB 1.x could not open the file.

create table brief_records (
    brief_id varchar not null,
    path varchar not null,
    first_path varchar not null,     -- before any move
    brief_date date,
    title varchar not null,
    revision integer not null,
    digest varchar not null,
    stamp varchar not null,          -- of the code, settings and libraries that checked it
    unsettled boolean not null,      -- something could not be read
    first_checked_at timestamptz not null,
    checked_at timestamptz not null
);

create table revision_records (
    brief_id varchar not null,
    revision integer not null,
    digest varchar not null,
    text varchar not null,
    stored_at timestamptz not null
);

create table claim_records (
    claim_id varchar not null,
    brief_id varchar not null,
    revision integer not null,       -- the last one that held the claim
    position integer,                -- null once an edit has removed the claim
    kind varchar not null,
    text varchar not null,
    sentence varchar not null,
    line integer not null,
    mentions json not null,
    source varchar,
    verdict_id bigint not null,      -- the verdict that stands
    automatic_id bigint not null,    -- the last one from the rules or a reader
    look_again boolean not null
);

-- Append-only.
create table verdict_records (
    verdict_id bigint not null,
    claim_id varchar not null,
    brief_id varchar not null,
    revision integer not null,
    recorded_at timestamptz not null,
    status varchar not null,
    previous_status varchar,
    flipped boolean not null,
    rule varchar not null,
    reason varchar not null,
    decided_by varchar not null,
    notes varchar[] not null,
    suggestion varchar,
    doubt double,
    provisional boolean not null,
    evidence json not null,
    locator varchar,
    quote varchar
);

create table paper_records (
    arxiv_id varchar not null,
    version integer,
    title varchar not null,
    abstract varchar not null,
    authors varchar[] not null,
    published date,
    updated date,
    categories varchar[] not null,
    comment varchar,
    latest_version integer,
    withdrawn varchar,
    digest varchar not null,
    stored_at timestamptz not null
);

create view briefs as
select brief_id, path as brief, brief_date, title, revision, first_checked_at, checked_at
from brief_records;

comment on view briefs is 'One row for each brief: a path and a date.';
comment on column briefs.brief_id is 'Stays the same when the file is edited or moved.';
comment on column briefs.brief is 'The absolute path of the file.';
comment on column briefs.brief_date is 'The date that the brief gives itself, if any.';
comment on column briefs.title is 'The title of the brief.';
comment on column briefs.revision is 'Counts from 1, and rises with each edit.';
comment on column briefs.first_checked_at is 'When the brief was first verified.';
comment on column briefs.checked_at is 'When its checks last ran.';

create view verdicts as
select
    c.claim_id, b.path as brief, b.brief_date, c.line, c.kind, c.text, v.status, v.reason,
    c.source, v.quote, v.locator, v.rule, v.decided_by, v.notes, v.suggestion, v.doubt,
    v.provisional, v.previous_status, v.flipped, c.look_again, c.sentence,
    nullif(regexp_extract(c.source, '^arxiv:(.+?)(v[0-9]+)?$', 1), '') as arxiv_id,
    c.mentions, v.evidence, v.recorded_at, c.brief_id
from claim_records c
join verdict_records v on v.verdict_id = c.verdict_id
join brief_records b on b.brief_id = c.brief_id
where c.position is not null;

comment on view verdicts is 'The verdict that stands, for each claim in the latest revision of each brief.';
comment on column verdicts.claim_id is 'Survives a re-run and an edit elsewhere in the file.';
comment on column verdicts.brief is 'The absolute path of the brief.';
comment on column verdicts.brief_date is 'The date that the brief gives itself, if any.';
comment on column verdicts.line is 'The line of the first mention, from 1.';
comment on column verdicts.kind is 'citation, number, arithmetic, count, consistency, version or statement.';
comment on column verdicts.text is 'The claim, in the words of the brief.';
comment on column verdicts.status is 'supported, contradicted, not_found, unavailable, unsourced or needs_review.';
comment on column verdicts.reason is 'Why, in one sentence.';
comment on column verdicts.source is 'What the claim rests on: arxiv:<id> or an address.';
comment on column verdicts.quote is 'The first piece of evidence: a verbatim quote, a computation or a measurement.';
comment on column verdicts.locator is 'Where the quote stands in its source.';
comment on column verdicts.rule is 'The name of the rule that gave the status.';
comment on column verdicts.decided_by is 'rules, or model:, measurement: or person: and a name.';
comment on column verdicts.notes is 'Caveats, such as a dropped "up to".';
comment on column verdicts.suggestion is 'The status that a reader leans to, where a person must decide.';
comment on column verdicts.doubt is 'How strongly a reader doubts the claim, from 0 to 1.';
comment on column verdicts.provisional is 'Something could not be read, and a later run will try again.';
comment on column verdicts.previous_status is 'The status that stood before this verdict.';
comment on column verdicts.flipped is 'New evidence changed the status while the sentence stayed the same.';
comment on column verdicts.look_again is 'The evidence has changed since a person decided.';
comment on column verdicts.sentence is 'The sentence that holds the claim.';
comment on column verdicts.arxiv_id is 'The source as an arXiv id without version; joins to papers.';
comment on column verdicts.mentions is 'Every place that makes the claim: line, start, end and text.';
comment on column verdicts.evidence is 'All the evidence: source, locator, quote and content hash.';
comment on column verdicts.recorded_at is 'When the verdict was reached.';
comment on column verdicts.brief_id is 'Joins to briefs.';

create view verdict_history as
select
    v.claim_id, b.path as brief, b.brief_date, c.line, c.kind, c.text, v.status, v.reason,
    c.source, v.quote, v.rule, v.decided_by, v.previous_status, v.flipped, v.revision,
    c.position is not null and c.verdict_id = v.verdict_id as is_current,
    v.evidence, v.recorded_at, v.verdict_id, v.brief_id
from verdict_records v
join claim_records c on c.claim_id = v.claim_id
join brief_records b on b.brief_id = v.brief_id;

comment on view verdict_history is 'Every verdict ever reached, also on claims that an edit has removed.';
comment on column verdict_history.claim_id is 'Joins to verdicts while the brief still holds the claim.';
comment on column verdict_history.brief is 'The absolute path of the brief.';
comment on column verdict_history.brief_date is 'The date that the brief gives itself, if any.';
comment on column verdict_history.line is 'The line at which the claim last stood.';
comment on column verdict_history.kind is 'The kind of claim.';
comment on column verdict_history.text is 'The claim, in the words of the brief.';
comment on column verdict_history.status is 'The status that this verdict gave.';
comment on column verdict_history.reason is 'Why, in one sentence.';
comment on column verdict_history.source is 'What the claim rests on: arxiv:<id> or an address.';
comment on column verdict_history.quote is 'The first piece of evidence.';
comment on column verdict_history.rule is 'The name of the rule that gave the status.';
comment on column verdict_history.decided_by is 'rules, or model:, measurement: or person: and a name.';
comment on column verdict_history.previous_status is 'The status that stood before this verdict.';
comment on column verdict_history.flipped is 'New evidence changed the status while the sentence stayed the same.';
comment on column verdict_history.revision is 'The revision of the brief that was judged.';
comment on column verdict_history.is_current is 'This is the row that verdicts shows.';
comment on column verdict_history.evidence is 'All the evidence: source, locator, quote and content hash.';
comment on column verdict_history.recorded_at is 'When the verdict was reached.';
comment on column verdict_history.verdict_id is 'Rises with each verdict.';
comment on column verdict_history.brief_id is 'Joins to briefs.';

create view papers as
select
    arxiv_id, version, title, abstract, authors, published, updated, categories, comment,
    latest_version, withdrawn is not null as withdrawn, withdrawn as withdrawal_notice, stored_at
from paper_records;

comment on view papers is 'The arXiv records that briefs cite, one row for each version read.';
comment on column papers.arxiv_id is 'The id, without version.';
comment on column papers.version is 'Null for a library record that names no version.';
comment on column papers.title is 'The title of this version.';
comment on column papers.abstract is 'The abstract of this version.';
comment on column papers.authors is 'The authors, in order.';
comment on column papers.published is 'The date of the first version.';
comment on column papers.updated is 'The date of this version.';
comment on column papers.categories is 'The arXiv categories.';
comment on column papers.comment is 'The comment of the authors.';
comment on column papers.latest_version is 'The newest version known.';
comment on column papers.withdrawn is 'This version or a later one withdraws the paper.';
comment on column papers.withdrawal_notice is 'The notice that withdraws it.';
comment on column papers.stored_at is 'When the record was stored, or last changed.';
