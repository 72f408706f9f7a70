-- A ruling that is kept on its own can be undone. Its row stays, so that no file brings it back.
alter table ruling_records add column undone boolean default false;
