title: A job of workers alone succeeds only when the last of them has
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L151
needs: [workers-alone]
job:
  roles:
    worker: {replicas: 2}
  fields:
    tfjob: {spec.successPolicy: AllWorkers}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-0, code: 0}
  - never: {job: Finished}
    for: 3s
  - exit: {pod: worker-1, code: 0}
  - eventually: {job: Succeeded}
