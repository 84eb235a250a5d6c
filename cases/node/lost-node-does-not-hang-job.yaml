title: A job whose node is lost gets a new pod elsewhere or fails, and does not wait for that node for ever
level: advisory
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
reproduces:
  - https://github.com/kubeflow/trainer/issues/720
  - https://github.com/kubeflow/trainer/issues/2072
job:
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: leader, do: lose}
  - eventually:
      anyOf:
        - {job: Failed}
        - {pod: leader, created: {min: 2}}
    within: 13s
