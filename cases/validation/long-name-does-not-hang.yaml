title: A job whose name is too long for its children is refused, or ends; it does not hang
level: extended
basis: https://github.com/kubeflow/trainer/issues/1101
reproduces:
  - https://github.com/kubeflow/trainer/issues/1101
  - https://github.com/kubeflow/trainer/issues/2735
job:
  name: a-name-of-sixty-characters-which-leaves-no-room-for-a-suffix
  roles:
    leader: {script: 0}
steps:
  - eventually: {job: [Rejected, Finished]}
