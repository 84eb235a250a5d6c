title: Training that its queue evicts and admits again goes on from its checkpoint
level: extended
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md#stoppolicy
with: kueue
workload: training
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {heldAt: 15}
    within: 60s
  - queue: {fits: 1, evicts: true}
  - eventually: {job: Suspended, pod: all, phase: Gone}
    within: 30s
  - queue: {fits: 1}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
