title: Stopping the pods of a suspended job is tried again after the API server refused it
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L197
needs: [service-per-replica]
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - fault: {reject: delete, resource: pods, status: 500, times: 2}
  - suspend: main
  - eventually: {job: Suspended, pod: all, count: 0}
