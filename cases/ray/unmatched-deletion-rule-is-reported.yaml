title: A failed job that none of its deletion rules matches loses its cluster, or gets a warning
level: advisory
basis: https://github.com/ray-project/kuberay/issues/5184
reproduces:
  - https://github.com/ray-project/kuberay/issues/5184
dialects: [rayjob]
job:
  policy: {activeDeadlineSeconds: 8}
  roles:
    leader: {}
  fields:
    rayjob:
      spec.shutdownAfterJobFinishes: false
      spec.deletionStrategy.deletionRules:
        - {policy: DeleteCluster, condition: {jobStatus: SUCCEEDED}}
        - {policy: DeleteCluster, condition: {jobStatus: FAILED}}
steps:
  - given: {object: RayCluster}
  - given: {job: Failed}
  - eventually:
      anyOf:
        - {object: RayCluster, count: 0}
        - {object: Event, where: "object.type == 'Warning' && object.involvedObject.kind == 'RayJob'"}
