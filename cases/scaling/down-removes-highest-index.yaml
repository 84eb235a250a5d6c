title: Lowering the number of workers removes those with the highest index
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/elastic-horovod.md
job:
  policy: {cleanPodPolicy: None}
  roles:
    worker: {replicas: 3, gracePeriod: 0}
steps:
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: 2}
  - eventually: {pod: worker-2, count: 0}
  - always: {pod: worker, phase: Running, created: 3}
    for: 2s
