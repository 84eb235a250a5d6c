title: A worker whose node is drained runs again on another node, and the other worker is left alone
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: worker-1, do: drain}
  - eventually: {job: Unfinished, pod: worker-1, phase: Running, created: 2}
    within: 20s
  - eventually: {pod: worker-0, phase: Running, created: 1}
