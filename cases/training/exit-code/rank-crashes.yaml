title: Under ExitCode, a rank's crash fails the job promptly and frees its pods
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
workload: training
job:
  policy: {cleanPodPolicy: Running}
  roles:
    rank: {replicas: 2, restartPolicy: ExitCode}
steps:
  - given: {heldAt: 15}
    within: 60s
  - rank: {pod: rank-1, do: crash}
  - eventually: {job: Failed}
    within: 30s
    measure: failure
  - eventually: {pod: all, phase: [Active, Terminating], count: 0}
    within: 20s
