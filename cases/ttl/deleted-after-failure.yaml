title: A failed job is deleted when its TTL expires
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
reproduces:
  - https://github.com/kubeflow/trainer/issues/1553
  - https://github.com/kubeflow/common/issues/170
job:
  policy: {ttlSecondsAfterFinished: 5, cleanPodPolicy: None}
  roles:
    leader: {restartPolicy: Never}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed}
  - eventually: {job: Deleted}
    within: 11s
    notBefore: 4s  # completionTime is cut to whole seconds
