title: While a pod is slow to stop, another look at the job rewrites none of its conditions
level: extended
basis: https://github.com/kubeflow/trainer/issues/1709
# Each such write wakes the operator again. Times are whole seconds, so only one that answers within a second comes to rest.
needs: [kubeflow]
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 60}
steps:
  - given: {job: Running, pod: all, phase: Running}
  - delete: {pod: worker-1}
  - settle: main
  - given: {pod: worker-1, phase: Terminating}
    for: 4s
  - touch: main
  - always: {cel: "conditions.all(c, now - timestamp(c.lastUpdateTime) > duration('2s'))"}
    for: 1s
