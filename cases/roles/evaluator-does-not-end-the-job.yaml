title: An evaluator that succeeds does not end the job; the chief does
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go
dialects: [tfjob]
job:
  roles:
    leader: {}
    Evaluator: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: Evaluator-0, code: 0}
  - never: {job: Finished}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
