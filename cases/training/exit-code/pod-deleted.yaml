title: Under ExitCode, training survives the deletion of a rank's pod
level: advisory
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
instead: >-
  use OnFailure, or restart the whole job with maxRestarts, as a rank that loses its peer exits with 1, which ExitCode
  takes for permanent
workload: training
job:
  roles:
    rank: {replicas: 2, restartPolicy: ExitCode}
steps:
  - given: {heldAt: 15}
    within: 60s
  - delete: {pod: rank-1}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
