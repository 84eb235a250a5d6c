title: Jobs of one name in two namespaces do not touch each other's pods
level: core
basis: https://github.com/kubeflow/trainer/pull/1545
reproduces:
  - https://github.com/kubeflow/trainer/pull/1545
  - https://github.com/kubeflow/mpi-operator/pull/622
job:
  roles:
    worker: {replicas: 3}
steps:
  - given: {pod: all, phase: Running}
  - submit:
      as: twin
      otherNamespace: true
      job:
        roles:
          worker: {replicas: 1}
  - eventually: {of: twin, pod: all, phase: Running}
  - touch: twin
  - always: {job: Unfinished, pod: worker, phase: Running, created: 3}
    for: 3s
