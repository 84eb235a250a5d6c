title: A PodDisruptionBudget that selects the pod template's labels keeps a drain from taking a worker
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/tasks/run-application/configure-pdb.md#arbitrary-controllers-and-selectors
job:
  roles:
    worker: {replicas: 2, labels: {protected: training}}
steps:
  - apply:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: training}
      spec: {minAvailable: 2, selector: {matchLabels: {protected: training}}}
  - given: {pod: all, phase: Running}
  - eventually: {object: PodDisruptionBudget, where: "has(object.status.currentHealthy) && object.status.currentHealthy == 2"}
  - node: {pod: worker-1, do: drain}
    expect: rejected
  - always: {job: Unfinished, pod: worker, phase: Running, created: 2}
    for: 2s
