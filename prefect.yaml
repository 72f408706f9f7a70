# For a team with a Prefect server of its own: see docs/operating.md.
# The workers have claimflow installed, and take its settings from their environment.
name: claimflow
pull: [] # otherwise the deployer's path is baked in

deployments:
  - name: inbox
    entrypoint: claimflow.flows.scheduled.verify_inbox
    work_pool: {name: claimflow}
    schedules: [{interval: 60, anchor_date: "2026-01-01T00:00:00Z"}]

  - name: recheck
    entrypoint: claimflow.flows.scheduled.recheck
    work_pool: {name: claimflow}
    schedules: [{interval: 21600, anchor_date: "2026-01-01T00:00:00Z"}]

  - name: dispatch
    entrypoint: claimflow.flows.jobs.dispatch_jobs
    work_pool: {name: claimflow}
    schedules: [{interval: 300, anchor_date: "2026-01-01T00:00:00Z"}]

  - name: collect
    entrypoint: claimflow.flows.jobs.collect_jobs
    work_pool: {name: claimflow}
    schedules: [{interval: 120, anchor_date: "2026-01-01T00:00:00Z"}]

  - name: morning
    entrypoint: claimflow.flows.morning.morning_report
    work_pool: {name: claimflow}
    schedules: [{cron: "0 7 * * *", timezone: UTC}]

  - name: verify
    entrypoint: claimflow.flows.verify.verify_briefs
    work_pool: {name: claimflow}

  - name: backfill
    entrypoint: claimflow.flows.backfill.backfill
    work_pool: {name: claimflow}

  - name: gpu
    entrypoint: claimflow.flows.measure.measure_job
    work_pool: {name: gpu}
