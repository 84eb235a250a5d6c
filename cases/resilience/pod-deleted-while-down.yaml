title: A worker that is deleted while the operator is down is created again
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure, gracePeriod: 0}
steps:
  - given: {pod: all, phase: Running}
  - operator: kill
  - delete: {pod: worker-1}
  - operator: start
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 3}
    within: 18s
