title: Under Always, a pod that fails as a whole is replaced
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L142
job:
  roles:
    worker: {restartPolicy: Always}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: worker, by: deadline}
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 2}
