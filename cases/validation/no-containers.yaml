title: A role with no containers is refused, or fails the job
level: extended
basis: https://github.com/kubeflow/trainer/issues/1842
reproduces:
  - https://github.com/kubeflow/trainer/issues/1842
  - https://github.com/kubernetes-sigs/jobset/issues/422
job:
  roles:
    leader:
      pod: {containers: []}
steps:
  - eventually: {job: [Rejected, Failed]}
    within: 6s
