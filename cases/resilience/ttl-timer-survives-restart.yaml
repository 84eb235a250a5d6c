title: A TTL that was running when the operator was killed still fires
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
job:
  policy: {ttlSecondsAfterFinished: 20, cleanPodPolicy: None}
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - operator: kill
  - operator: start
  - given: {job: Succeeded}  # if it expired during the restart, no timer was tested
  - eventually: {job: Deleted}
    within: 25s
