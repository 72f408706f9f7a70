-- Set with whatever changes a job's results or claims, and cleared when they have been weighed.
alter table job_records add column to_weigh boolean default true;
