title: Each of many small jobs gets its pods once, and they cost no writes while they run
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#parallel-jobs
parameters: [{jobs: 50}, {jobs: 500}]
job:
  roles:
    worker: {replicas: 2}
steps:
  - submit: {copies: "${jobs}"}
  - eventually: {pod: worker, created: 2}
    measure: created
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 2}
    measure: running
  - eventually: {quiet: 3s}
    measure: at_rest
  - settle: main  # an operator with a backlog is quiet too
  - eventually: {quiet: 3s}
  - always: {quiet: 3s}
    for: 10s
