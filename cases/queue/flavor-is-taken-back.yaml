title: A job that is evicted and admitted under another flavor keeps nothing of the first in its pods
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - queue:
      fits: 1
      flavor:
        nodeLabels: {kubernetes.io/os: linux}
        tolerations: [{key: example.com/spot, operator: Exists, effect: NoSchedule}]
  - submit: main
  - given: {pod: all, phase: Running}
  - given: {pod: worker, where: "has(pod.spec.nodeSelector)"}
  - queue: {fits: 1, evicts: true}
  - given: {job: Suspended, pod: all, phase: Active, count: 0}
  - queue: {fits: 1}
  - eventually:
      pod: all
      phase: Running
      where: >-
        !has(pod.spec.nodeSelector) && !pod.spec.tolerations.exists(t, has(t.key) && t.key == 'example.com/spot')
    within: 30s
