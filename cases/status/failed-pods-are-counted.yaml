title: A failed job counts the pod that failed
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L84
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {counters: {leader: {active: 0, failed: 1}}}
