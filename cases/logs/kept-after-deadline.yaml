title: The leader's log can still be read after the deadline has failed the job
level: extended
basis: https://github.com/kubeflow/trainer/issues/3419
reproduces:
  - https://github.com/kubeflow/mpi-operator/issues/154
  - https://github.com/kubeflow/trainer/issues/3419
job:
  policy: {activeDeadlineSeconds: 10, cleanPodPolicy: None}
  roles:
    leader: {print: epoch 7 of 90}
steps:
  - given: {job: Unfinished, pod: leader, log: epoch 7 of 90}
  - wait: 11s
  - touch: main  # whether the deadline fires by itself is deadline/fails-quiet-job
  - given: {job: Failed}
    within: 10s
  - always: {pod: leader, log: epoch 7 of 90}
    for: 3s
