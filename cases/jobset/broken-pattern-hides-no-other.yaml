title: A message pattern that is no regular expression is refused, or else matches nothing and hides no other
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L467
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {script: 1}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - {name: broken, action: RestartJobSet, onJobFailureMessagePatterns: ["("]}
        - {name: fatal, action: FailJobSet, onJobFailureMessagePatterns: ["[", "(?i)BACKOFF limit$"]}
steps:
  - eventually: {anyOf: [{job: Rejected}, {job: Failed, cel: job.status.restarts == 0}]}
    within: 20s
