title: The Suspended condition gets a new time with each suspension, and names no generation from before it
level: extended
basis: https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {pod: {schedulingGates: [{name: training-conformance/never}]}}
steps:
  - given: {job: Suspended}
  - resume: main
  - given: {not: {job: Suspended}, pod: worker, created: 1}
  - wait: 2s  # times are in whole seconds
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: before}}  # its creation time dates this moment
  - patch: {policy: {suspend: true}}
  - eventually:
      job: Suspended
      object: ConfigMap
      name: before
      where: >-
        conditions.all(c, (!has(c.observedGeneration) || c.observedGeneration >= 3)
          && timestamp(c.lastTransitionTime) >= timestamp(object.metadata.creationTimestamp))
