title: Under OnFailure, a deleted worker is replaced and does not fail the job, even if it has to be killed
level: extended
basis: https://github.com/kubeflow/trainer/issues/2124
reproduces:
  - https://github.com/kubeflow/trainer/issues/2124
  - https://github.com/kubeflow/common/issues/186
job:
  roles:
    # A pod that vanished at once would make it a race whether the operator sees it terminating.
    worker: {replicas: 2, restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - delete: {pod: worker-1}
  - eventually: {job: Unfinished, pod: worker-1, phase: Running, created: 2}
    within: 20s
  - never: {job: Failed}
    for: 1s
