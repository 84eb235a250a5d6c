title: The hostfile has a line for each worker, with its slots
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/scalable-robust-operator.md
needs: [hostfile]
job:
  roles:
    worker: {replicas: 2}
  fields:
    mpijob-v1: {spec.slotsPerWorker: 4}
    mpijob-v2beta1: {spec.slotsPerWorker: 4}
steps:
  - given: {pod: worker}
  - eventually:
      cel: >-
        configMaps.exists(c, 'hostfile' in c.data
          && c.data.hostfile.matches('^[^ ]+-worker-0[^ ]* slots=4\n[^ ]+-worker-1[^ ]* slots=4\n$'))
