title: A job that has hit its backoff limit is not run again because writing Failed was refused
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
needs: [restarts-in-place]
job:
  policy: {backoffLimit: 1, cleanPodPolicy: Running}
  roles:
    leader: {restartPolicy: OnFailure, gracePeriod: 0}
steps:
  - given: {pod: all, phase: Running}
  - settle: main  # so that the fault meets the writes about the exit
  - fault: {reject: update, resource: job/status, status: 500, times: 3}
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed, pod: leader, created: 1}
    within: 15s
