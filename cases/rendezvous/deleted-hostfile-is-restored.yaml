title: The ConfigMap with the hostfile is created again if it is deleted
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/mpi/mpijob_controller.go
needs: [hostfile]
job:
  roles:
    worker: {}
steps:
  - given: {job: Running, pod: all, phase: Running, allOf: [{object: ConfigMap}]}
  - given: {object: ConfigMap}
    for: 3s  # or a pass that was already due would restore it
  - delete: {object: ConfigMap}
  - eventually: {object: ConfigMap}
    within: 6s
