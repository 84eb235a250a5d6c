title: A leader with no replica count gets one pod
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L99
reproduces:
  - https://github.com/kubeflow/trainer/issues/1799
  - https://github.com/kubeflow/trainer/pull/1800
needs: [kubeflow]
job:
  roles:
    leader: {replicas: null}
steps:
  - eventually: {not: {job: Rejected}, pod: leader, phase: Running}
  - always: {pod: leader, created: 1}
    for: 1s
