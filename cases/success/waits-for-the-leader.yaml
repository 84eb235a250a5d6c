title: A job does not end when its workers have succeeded but its leader still runs
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L151
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 0}
  - never: {job: Finished}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
