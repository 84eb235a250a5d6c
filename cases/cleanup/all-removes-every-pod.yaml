title: cleanPodPolicy All removes finished pods too
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L197
reproduces: [https://github.com/kubeflow/mpi-operator/issues/643]
job:
  policy: {cleanPodPolicy: All}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {pod: all, count: 0}
