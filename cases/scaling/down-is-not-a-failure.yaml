title: A worker that is killed because the job was scaled down does not fail the job
level: advisory
basis: https://github.com/kubeflow/trainer/issues/2070
reproduces:
  - https://github.com/kubeflow/trainer/issues/2070
  - https://github.com/kubeflow/trainer/pull/1593
job:
  roles:
    worker: {replicas: 3, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: 2}
  - given: {pod: worker-2, phase: Gone}
  - never: {job: Failed}
    for: 3s
