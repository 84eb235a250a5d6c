title: A Job is named for the JobSet, its replicated Job and its index, whatever name and namespace its template has
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L335
dialects: [jobset]
exactJob: true
job:
  name: named
  policy: {suspend: true}
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker]: {replicas: 11, template: {metadata: {name: mine, namespace: elsewhere}}}
steps:
  - eventually:
      cel: >-
        size(children) == 11 && [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].all(index,
          children.exists(c, c.metadata.name == 'named-worker-' + string(index) && c.metadata.namespace == job.metadata.namespace))
