title: A container that is killed for memory is tried again under a policy that retries signals
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
parameters: [{policy: OnFailure}, {policy: ExitCode}]
job:
  roles:
    leader: {restartPolicy: "${policy}"}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, by: oom}
  - eventually: {job: Unfinished, pod: leader, phase: Running, attempts: 2}
    within: 20s
