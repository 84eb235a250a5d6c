title: Raising the number of workers adds pods, and leaves those that run alone
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/elastic-horovod.md
job:
  roles:
    worker: {replicas: 1}
steps:
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: 3}
  - eventually: {pod: worker, phase: Running, created: 3}
  - always: {pod: worker, phase: Running, attempts: 3}
    for: 2s
