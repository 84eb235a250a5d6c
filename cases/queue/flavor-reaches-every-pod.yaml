title: The flavor's node labels and tolerations reach every pod of a job that has waited in the queue
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md#resourceflavor-tolerations-for-automatic-scheduling
reproduces:
  - https://github.com/kubernetes-sigs/kueue/issues/3400
  - https://github.com/kubeflow/mpi-operator/pull/670
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - queue: {fits: 0}
  - submit: main
  - given: {job: Suspended}
  - queue:
      fits: 1
      flavor:
        nodeLabels: {kubernetes.io/os: linux}
        tolerations: [{key: example.com/spot, operator: Exists, effect: NoSchedule}]
  - eventually:
      pod: all
      where: >-
        has(pod.spec.nodeSelector) && 'kubernetes.io/os' in pod.spec.nodeSelector &&
        pod.spec.tolerations.exists(t, has(t.key) && t.key == 'example.com/spot')
    within: 30s
