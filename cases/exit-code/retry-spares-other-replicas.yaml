title: Under ExitCode, retrying one worker leaves the others running
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
job:
  roles:
    worker: {replicas: 2, restartPolicy: ExitCode}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 137}
  - eventually: {job: Unfinished, pod: worker-1, phase: Running, created: 2}
    within: 16s
  - always: {pod: worker-0, phase: Running, attempts: 1}
    for: 2s
