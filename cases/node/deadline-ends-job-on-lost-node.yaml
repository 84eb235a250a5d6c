title: The deadline fails a job whose node is lost, although its pod cannot be stopped
level: advisory
basis: https://github.com/kubeflow/trainer/issues/2072
job:
  # On kind the loss is noticed after 15s. Were that past the deadline, it would wake an operator that has no timer.
  policy: {activeDeadlineSeconds: 22}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: leader, do: lose}
  - eventually: {job: Failed}
    within: 20s
