title: The Service is removed with its JobSet
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
job:
  name: brief
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - given: {object: Service, name: brief}
  - delete: {job: main}
  - eventually: {object: Service, name: brief, count: 0}
