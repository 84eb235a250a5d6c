title: A restart goes on when the deletion of the old Job is refused at first
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L419
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 3}
  roles:
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - fault: {reject: delete, resource: child, status: 500, times: 2}
  - exit: {pod: worker, code: 1}
  - eventually: {fault: landed, job: Unfinished, pod: worker, phase: Running, created: 2, cel: job.status.restarts == 1}
    within: 20s
