title: A container that keeps failing fails the job at the backoff limit
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
job:
  policy: {backoffLimit: 1}
  roles:
    leader: {restartPolicy: OnFailure, script: 1}
steps:
  - given: {pod: leader, attempts: {min: 2}}
  - eventually: {job: Failed}
    within: 18s  # long enough for a second restart, should the API count past the limit
  # By then. Where the pod is kept, the node goes on restarting it.
  - eventually: {pod: leader, attempts: {max: 3}}
    pinnedAs: "always: the job has made at most 3 attempt(s) with its leader pod(s)"
