title: Restarts from before the operator was killed still count towards the backoff limit
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
job:
  policy: {backoffLimit: 2}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {pod: leader, phase: Running, attempts: 2}
  - settle: main  # so that the operator has a count to lose
  - operator: kill
  - exit: {pod: leader, code: 1}
  - operator: start
  - given: {anyOf: [{job: Failed}, {pod: leader, attempts: 3}]}
  # Some APIs fail the job as its third attempt starts, and others when that has failed.
  - exit: {pod: leader, code: 1, unlessFinished: true}
  - eventually: {job: Failed}
  # By then. Where the pod is kept, the node goes on restarting it.
  - eventually: {pod: leader, attempts: {max: 3}}
    pinnedAs: "always: the job has made at most 3 attempt(s) with its leader pod(s)"
