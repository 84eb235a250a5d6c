title: A queued job gets no pod when its operator restarts, and starts when it is admitted
level: extended
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md#overview-of-requirements
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - queue: {fits: 0}
  - submit: main
  - given: {job: Suspended}
  - operator: kill
  - operator: start
  - always: {job: Suspended, pod: all, created: 0}
    for: 3s
  - queue: {fits: 1}
  - eventually: {pod: all, phase: Running}
    within: 30s
