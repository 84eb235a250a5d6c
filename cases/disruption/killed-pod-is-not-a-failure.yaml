title: Under OnFailure, a deleted worker that has to be killed does not fail the job
level: extended
basis: https://github.com/kubeflow/trainer/issues/2124
reproduces:
  - https://github.com/kubeflow/trainer/issues/2124
  - https://github.com/kubeflow/common/issues/186
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - delete: {pod: worker-1}
  - eventually: {job: Unfinished, pod: worker-1, phase: Running, created: 2}
    within: 20s
  - never: {job: Failed}
    for: 1s
