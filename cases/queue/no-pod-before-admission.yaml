title: A job that is one pod over the quota gets no pod at all, and gets all of them once it is admitted
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md#overview-of-requirements
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - queue: {fits: 0}
  - submit: main
  - always: {pod: all, created: 0}
    for: 4s
  - eventually: {job: Suspended, object: Workload, count: 1}
    within: 30s
  - queue: {fits: 1}
  - eventually: {pod: all, phase: Running, not: {job: Suspended}}
    within: 30s
