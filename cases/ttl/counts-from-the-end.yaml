title: The TTL counts from a job's end, and not from its start
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L199
job:
  policy: {ttlSecondsAfterFinished: 4}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running, has: startTime}
  - wait: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Deleted}
    notBefore: 3s  # completionTime is cut to whole seconds
