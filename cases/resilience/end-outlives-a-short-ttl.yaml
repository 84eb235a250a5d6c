title: A job with a TTL that succeeds while the operator is down is not run again
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L199
job:
  policy: {ttlSecondsAfterFinished: 0}
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - operator: kill
  - exit: {pod: leader, code: 0}
  - wait: 3s  # in which Kubernetes deletes a batch Job that was handed the TTL
  - operator: start
  - eventually: {was: Succeeded, pod: leader, created: 1}
