title: A worker that has succeeded is not run again when its node is drained to be scaled down
level: advisory
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#completion-mode
reproduces:
  - https://github.com/kubeflow/trainer/issues/2454
needs: [workers-finish]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}
  - given: {pod: worker-1, phase: Succeeded}
    for: 3s  # time for the operator to take note
  - node: {pod: worker-1, do: drain}
  - always: {job: Unfinished, pod: worker-1, created: 1}
    for: 3s
