title: The deadline fails a job whose node is lost, although its pod cannot be stopped
level: advisory
basis: https://github.com/kubeflow/trainer/issues/2072
job:
  policy: {activeDeadlineSeconds: 15}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: leader, do: lose}
  - eventually: {job: Failed}
    within: 13s
