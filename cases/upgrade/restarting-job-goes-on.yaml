title: A job that is between retries during an upgrade runs again, and can succeed
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
job:
  policy: {backoffLimit: 6}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {pod: leader, phase: Running, attempts: 2}
  - exit: {pod: leader, code: 1}  # a kubelet waits 10s before this restart
  - operator: upgrade
  - eventually: {job: Unfinished, pod: leader, phase: Running, attempts: 3}
    within: 20s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, pod: leader, attempts: 3}
