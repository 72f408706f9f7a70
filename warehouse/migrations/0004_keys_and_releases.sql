-- Which release judged a brief, so that an upgrade can judge it again and own its corrections.
alter table brief_records add column release varchar default '0.1.0';
-- A claim keeps an earlier release for as long as an outage stops this one from judging it.
alter table claim_records add column release varchar default '0.1.0';
alter table verdict_records add column corrected_by varchar;

alter table brief_records add primary key (brief_id);
alter table revision_records add primary key (brief_id, revision);
alter table claim_records add primary key (claim_id);
alter table verdict_records add primary key (verdict_id);
alter table paper_records add primary key (digest);
alter table edition_records add primary key (brief_id);
alter table sighting_records add primary key (sighting_id);
alter table job_records add primary key (job_id);
alter table attempt_records add primary key (attempt_id);
alter table series_records add primary key (series_id);

create view corrections as
select
    v.claim_id, b.path as brief, c.line, c.text, v.previous_status, v.status, v.rule,
    v.corrected_by as release, v.recorded_at
from verdict_records v
join claim_records c on c.claim_id = v.claim_id
join brief_records b on b.brief_id = v.brief_id
where v.corrected_by is not null and v.status <> v.previous_status;

comment on view corrections is 'Statuses that changed because a new release judged the same text again.';
comment on column corrections.claim_id is 'Joins to verdicts and verdict_history.';
comment on column corrections.brief is 'The absolute path of the file.';
comment on column corrections.line is 'The line of the first mention.';
comment on column corrections.text is 'The claim as written.';
comment on column corrections.previous_status is 'The status that stood before.';
comment on column corrections.status is 'The status that the release gave.';
comment on column corrections.rule is 'The name of the rule that gave it.';
comment on column corrections.release is 'The version of claimflow.';
comment on column corrections.recorded_at is 'When the brief was judged again.';
