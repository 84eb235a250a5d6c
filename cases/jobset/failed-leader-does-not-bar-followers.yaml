title: A Job whose first pod has failed and been replaced still gets its other pods
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
nodes: {count: 1, slots: 2, racks: 1}
job:
  policy: {backoffLimit: 9}
  roles:
    worker: {replicas: 2}
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - given: {pod: worker, phase: Running}
  - exit: {pod: worker-0, code: 1}
  - given: {pod: worker-0, phase: Running, created: 2}
    within: 30s  # a Job waits 10s after one failure
  # Replaced together, the follower could get past a webhook that has not yet seen the new leader.
  - exit: {pod: worker-1, code: 1}
  - eventually: {pod: worker-1, phase: Running, created: 2}
    within: 35s  # and 20s after two
