title: A pod that succeeds while the job runs moves from the active count to the succeeded count
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L81
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}
  - eventually: {counters: {worker: {active: 1, succeeded: 1}}}
