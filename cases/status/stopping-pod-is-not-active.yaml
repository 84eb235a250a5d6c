title: A pod that is being deleted is no longer counted as active
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L77
# Their pods have fixed names, so no replacement is made, and counted, while the old one stops.
dialects: [tfjob, pytorchjob, xgboostjob, paddlejob, jaxjob]
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 60}
steps:
  - given: {pod: all, phase: Running, counters: {worker: {active: 2}}}
  - delete: {pod: worker-1}
  # Not `eventually`, whose clock stands still until the node has stopped the pod.
  - given: {pod: worker-1, phase: Terminating}
    for: 3s
  - always: {counters: {worker: {active: 1}}}
    for: 1s
