title: A job that says Restarting really restarts its pod, or ends
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L146
reproduces: [https://github.com/kubeflow/trainer/pull/2344]
needs: [Restarting]
parameters: [{code: 1}, {code: 137}]
job:
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: "${code}"}
  - eventually:
      anyOf:
        - {job: Finished}
        - {pod: leader, attempts: {min: 2}}
