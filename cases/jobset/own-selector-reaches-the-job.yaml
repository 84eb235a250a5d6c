title: A Job template's own selector reaches the Job
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L330
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {labels: {shard: one}}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].template.spec: {manualSelector: true, selector: {matchLabels: {shard: one}}}
steps:
  - eventually: {object: Job, where: "object.spec.selector == {'matchLabels': {'shard': 'one'}}"}
