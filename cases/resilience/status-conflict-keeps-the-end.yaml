title: A conflict on writing the status does not lose the job's end
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L151
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - settle: main  # so that the fault meets the writes about the exit
  - fault: {reject: update, resource: job/status, status: 409, times: 3}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, pod: leader, created: 1}
    within: 15s
