title: Suspending a job that has already finished does not stop its TTL
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
job:
  policy: {ttlSecondsAfterFinished: 8, cleanPodPolicy: None}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - suspend: main
  - eventually: {job: Deleted}
    within: 18s
