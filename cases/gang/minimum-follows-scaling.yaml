title: The PodGroup's minimum follows the replicas when a job is scaled up or down
level: extended
basis: https://github.com/kubeflow/common/pull/207
parameters: [{replicas: 3}, {replicas: 1}]
# Not Volcano's Job, whose minimum is a field that its user sets.
needs: [gang-follows-replicas]
with: gang
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: "${replicas}"}
  - eventually: {pod: worker, phase: Running, count: "${replicas}"}
  - eventually:
      object: PodGroup
      where: object.spec.minMember == size(pods.filter(p, !has(p.metadata.deletionTimestamp)))
