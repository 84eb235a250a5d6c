title: While a pod on a lost node may still be running, no second pod takes its rank
level: advisory
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#delayed-creation-of-replacement-pods
job:
  roles:
    leader:
      restartPolicy: OnFailure
      batchJob: {podReplacementPolicy: Failed}  # a batch Job promises this only when asked
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: leader, do: lose}
  # Counted, since deleting the old pod by force would only hide it.
  - always: {pod: leader, created: 1}
    for: 12s  # a batch Job waits 10s before it replaces a pod
