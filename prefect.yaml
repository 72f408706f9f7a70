# For a team with a Prefect server of its own: see docs/operating.md.
# The workers have claimflow installed, and take its settings from their environment.
name: claimflow
pull: [] # otherwise the deployer's path is baked in

deployments:
  - name: inbox
    entrypoint: claimflow.flows.scheduled.verify_inbox
    work_pool: {name: claimflow}
    schedules: [{interval: 60}]

  - name: recheck
    entrypoint: claimflow.flows.scheduled.recheck
    work_pool: {name: claimflow}
    schedules: [{interval: 21600}]

  - name: dispatch
    entrypoint: claimflow.flows.jobs.dispatch_jobs
    work_pool: {name: claimflow}
    schedules: [{interval: 300}]

  - name: collect
    entrypoint: claimflow.flows.jobs.collect_jobs
    work_pool: {name: claimflow}
    schedules: [{interval: 120}]

  - name: verify
    entrypoint: claimflow.flows.verify.verify_briefs
    work_pool: {name: claimflow}

  - name: backfill
    entrypoint: claimflow.flows.backfill.backfill
    work_pool: {name: claimflow}

  - name: gpu
    entrypoint: claimflow.flows.measure.measure_job
    work_pool: {name: gpu}
