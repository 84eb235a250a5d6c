title: After a quick resumption a Job's pods follow its new first pod, and do not wait for the old one to stop
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
nodes: {count: 1, slots: 4, racks: 1}
job:
  policy: {backoffLimit: 9}
  roles:
    worker: {replicas: 2, onTerm: ignore, gracePeriod: 60}
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - given: {pod: worker, phase: Running}
  - suspend: main
  - given: {pod: worker, phase: Terminating}
  - resume: main
  - given: {pod: worker-0, phase: Running, created: 2}
  - eventually: {pod: worker-1, phase: Running, created: 2}
    within: 30s  # a Job retries a refused pod with a growing pause
