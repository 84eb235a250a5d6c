title: A finished job is deleted when its TTL expires, with no other activity
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go
job:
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
    within: 12s
    notBefore: 7s
