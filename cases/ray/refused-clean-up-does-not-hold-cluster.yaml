title: A fault-tolerant cluster goes with its job even if the Job that would clean up Redis is refused
level: extended
basis: https://github.com/ray-project/kuberay/pull/4836
reproduces:
  - https://github.com/ray-project/kuberay/issues/4721
dialects: [rayjob]
job:
  roles:
    leader: {}
  fields:
    rayjob:
      metadata.annotations["ray.io/gcs-ft-deletion-timeout"]: "10"
      spec.rayClusterSpec.gcsFaultToleranceOptions.redisAddress: redis:6379
steps:
  - given: {job: Running, pod: all, phase: Running}
  - apply:
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: no-jobs}
      spec: {hard: {count/jobs.batch: "0"}}
  - wait: 1s  # admission reads quotas from a cache
  - delete: {job: main}
  - eventually: {cel: "children.all(c, c.kind != 'RayCluster')"}
    within: 40s
