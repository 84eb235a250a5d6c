title: A job whose launcher keeps crashing says so, in a condition or a warning
level: advisory
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L317
reproduces: [https://github.com/kubeflow/mpi-operator/issues/90]
dialects: [mpijob-v2beta1]
exactJob: true
job:
  policy: {backoffLimit: 6}
  roles:
    leader: {restartPolicy: OnFailure, script: [wait, 1]}
    worker: {}
steps:
  - given: {job: Running, pod: all, phase: Running}
  # A rank dies while its worker's sshd lives on, so only mpirun exits.
  - exit: {pod: leader, code: 1}
  - given:
      pod: leader
      where: pod.status.containerStatuses.exists(c, has(c.state.waiting) && c.state.waiting.reason == 'CrashLoopBackOff')
  - eventually:
      anyOf:
        - not: {job: Running}
        - object: Event
          where: object.type == 'Warning' && object.involvedObject.kind == 'MPIJob'
    within: 8s
