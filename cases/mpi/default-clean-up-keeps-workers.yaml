title: A job with no cleanPodPolicy keeps its workers after the end
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/default.go
needs: [keeps-pods-by-default, leader-decides]
exactJob: true
# The type's comment says Running. The defaults, and their tests, say None, and that is what jobs have been getting.
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
  - always: {pod: worker, phase: Running, created: 1}
    for: 2s
