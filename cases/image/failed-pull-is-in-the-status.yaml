title: A job whose image cannot be pulled says so in its status
level: advisory
basis: https://github.com/kubeflow/trainer/issues/2001
reproduces:
  - https://github.com/kubeflow/trainer/issues/2001
  - https://github.com/kubeflow/trainer/issues/1282
job:
  roles:
    leader: {}
steps:
  - image: {pod: leader, do: break}
  - submit: main
  - given:
      pod: leader
      where: >-
        has(pod.status.containerStatuses) && pod.status.containerStatuses.exists(c,
        has(c.state.waiting) && c.state.waiting.reason in ['ErrImagePull', 'ImagePullBackOff'])
  - eventually:
      cel: conditions.exists(c, has(c.message) && c.message.matches('(?i)pull'))
    within: 5s
