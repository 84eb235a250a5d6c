title: A TTL that was running during an upgrade still fires, and the job is not run again
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
job:
  policy: {ttlSecondsAfterFinished: 45, cleanPodPolicy: None}
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - operator: upgrade
  - given: {job: Succeeded}  # if it expired during the upgrade, no timer was tested
  - eventually: {job: Deleted, pod: leader, created: 1}
    within: 50s
