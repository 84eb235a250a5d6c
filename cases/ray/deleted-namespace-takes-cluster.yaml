title: A fault-tolerant cluster goes with its namespace, in which no Job can be made to clean up Redis
level: extended
basis: https://github.com/ray-project/kuberay/pull/4836
reproduces:
  - https://github.com/ray-project/kuberay/issues/3388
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
  - delete: {namespace: main}
  - eventually: {job: Deleted, cel: "children.all(c, c.kind != 'RayCluster')"}
    within: 50s
