title: An upgrade of the operator restarts no pod of a distributed job
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
needs: [workers-finish]
job:
  roles:
    worker: {replicas: 3}
steps:
  - given: {pod: all, phase: Running}
  - operator: upgrade
  - always: {job: Unfinished, pod: worker, phase: Running, attempts: 3}
    for: 5s
  - exit: {pod: all, code: 0}
  - eventually: {job: Succeeded, pod: worker, attempts: 3}
