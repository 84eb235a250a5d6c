title: A suspended job counts no active pods
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L78
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running, counters: {worker: {active: 2}}}
  - suspend: main
  - eventually: {pod: all, phase: Gone, counters: {worker: {active: 0}}}
