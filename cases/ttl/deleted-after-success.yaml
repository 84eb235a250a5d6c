title: A finished job is deleted when its TTL expires, with no other activity
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
reproduces:
  - https://github.com/kubeflow/trainer/issues/1533
  - https://github.com/kubeflow/mpi-operator/issues/644
job:
  # A shorter TTL can expire during the operator's own last writes, and pod clean-up would wake it too.
  policy: {ttlSecondsAfterFinished: 8, cleanPodPolicy: None}
  roles:
    leader: {restartPolicy: Never}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - never: {job: Deleted}
    for: 3s
  - eventually: {job: Deleted}
    within: 10s
    notBefore: 7s  # completionTime is cut to whole seconds
