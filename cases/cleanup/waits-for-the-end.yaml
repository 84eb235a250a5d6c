title: cleanPodPolicy All removes nothing while the job still runs
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L197
job:
  policy: {cleanPodPolicy: All}
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}
  - always: {pod: worker, count: 2, created: 2}
    for: 3s
