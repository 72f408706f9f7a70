-- The parts of a brief's file that were not read. Null where an earlier release stored the brief.

alter table brief_records add column unread varchar[];
