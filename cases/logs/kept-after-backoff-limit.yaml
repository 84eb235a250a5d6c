title: The leader's log can still be read after the backoff limit has failed the job
level: extended
basis: https://github.com/kubeflow/trainer/issues/3419
reproduces:
  - https://github.com/kubeflow/mpi-operator/issues/154
  - https://github.com/kubeflow/mpi-operator/issues/354
  - https://github.com/kubeflow/trainer/issues/3419
job:
  policy: {backoffLimit: 1, cleanPodPolicy: None}
  roles:
    # Never would hide the loss: only a pod that is still active is deleted.
    leader: {restartPolicy: OnFailure, script: 1, print: "Traceback: out of memory"}
steps:
  - given: {job: Failed}
    within: 45s
  - always: {pod: leader, log: "Traceback: out of memory"}
    for: 3s
