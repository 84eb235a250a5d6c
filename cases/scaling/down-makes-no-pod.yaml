title: A worker that was scaled away is not made again while a later one is still stopping
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/elastic-horovod.md
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {}
    worker: {replicas: 3, onTerm: ignore, gracePeriod: 12}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}  # so that its pod goes at once
  - given: {job: Unfinished, pod: worker-1, phase: Succeeded}
  - scale: {role: worker, replicas: 1}
  - given: {pod: worker-2, phase: Terminating}
  - never: {pod: worker-1, created: {min: 2}}
    for: 3s
