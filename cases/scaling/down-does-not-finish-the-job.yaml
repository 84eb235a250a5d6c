title: The success of a worker that is scaled away does not stand in for one that still runs
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L149
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}
  - given: {job: Unfinished, pod: worker-1, phase: Succeeded}
  - settle: main
  - scale: {role: worker, replicas: 1}
  - never: {job: Succeeded}
    for: 3s
