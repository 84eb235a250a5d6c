title: An upgrade and its rollback restart no pod, and the first version finishes the job
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
needs: [workers-finish]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - operator: upgrade
  - touch: main  # so that the next version has written the job, and may have added its defaults
  - always: {job: Unfinished, pod: worker, phase: Running, attempts: 2}
    for: 2s
  - operator: rollback
  - always: {job: Unfinished, pod: worker, phase: Running, attempts: 2}
    for: 3s
  - exit: {pod: all, code: 0}
  - eventually: {job: Succeeded, pod: worker, attempts: 2}
