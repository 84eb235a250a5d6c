title: A job whose image cannot be pulled waits, and goes on once its pod is mended
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/containers/images.md#imagepullbackoff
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
  - always: {job: Unfinished, pod: leader, created: 1}
    for: 3s
  - image: {pod: leader, do: restore}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
