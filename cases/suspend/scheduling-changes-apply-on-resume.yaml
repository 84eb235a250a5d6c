title: Annotations and tolerations changed while a job is suspended reach its pods, as queueing systems need
level: extended
basis: https://github.com/kubeflow/mpi-operator/issues/770
reproduces: [https://github.com/kubeflow/mpi-operator/issues/770]
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - given: {job: Suspended}
  - patch:
      roles:
        leader:
          annotations: {queue: admitted}
          pod:
            tolerations: [{key: reserved, operator: Exists}]
  - resume: main
  - given: {pod: leader}
  - always:
      pod: leader
      where: >-
        has(pod.metadata.annotations) && 'queue' in pod.metadata.annotations
        && pod.spec.tolerations.exists(t, has(t.key) && t.key == 'reserved')
    for: 1s
