title: Under ExitCode, 128 and 255 are retried, and 127 is not
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L186
# Some APIs get ExitCode from a list of codes in their dialect, and MPIJob v1 reads no code.
needs: [retries-from-128]
job:
  roles:
    worker: {restartPolicy: ExitCode}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 128}
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 2}
  - exit: {pod: worker, code: 255}
  - eventually: {job: Running, pod: worker, phase: Running, created: 3}
  - exit: {pod: worker, code: 127}
  - eventually: {job: Failed, pod: worker, created: 3}
  - never: {pod: worker, created: {min: 4}}
    for: 3s
