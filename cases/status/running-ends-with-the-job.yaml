title: A finished job no longer says Running
level: extended
basis: https://github.com/kubeflow/mpi-operator/pull/787
job:
  roles:
    leader: {}
steps:
  - given: {job: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - never: {job: Running}
    for: 3s
