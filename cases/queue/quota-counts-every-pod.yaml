title: An admitted job uses as much quota as it has pods
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md#pod-sets
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - eventually:
      object: ClusterQueue
      where: >-
        has(object.status.flavorsUsage) && object.status.flavorsUsage.exists(f,
        f.resources.exists(r, r.name == 'pods' && r.total == string(size(pods))))
    within: 30s
