title: A TFJob with no chief does not end with its parameter server or with a worker other than 0
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go#L114
dialects: [tfjob]
exactJob: true
job:
  roles:
    worker: {replicas: 3}
    PS: {}
steps:
  - given: {pod: all, phase: Running}
  - eventually: {job: Running, allOf: [{pod: worker-0, selectedBy: primary}, {pod: all, selectedBy: primary, count: 1}]}
  - exit: {pod: worker-1, code: 0}
  - exit: {pod: PS, code: 0}
  - eventually: {job: Unfinished, counters: {worker: {succeeded: 1}, PS: {succeeded: 1}}}
  - exit: {pod: worker-0, code: 1}
  - eventually: {job: Failed}
