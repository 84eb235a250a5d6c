title: A pod that waits for room in a rack is replaced when its Job's first pod has moved to another
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
reproduces: [https://github.com/kubernetes-sigs/jobset/pull/1269]
dialects: [jobset]
exactJob: true
nodes: {count: 2, racks: 2}
job:
  policy: {backoffLimit: 9}
  roles:
    worker: {replicas: 2}
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - given: {pod: worker-0, phase: Running, allOf: [{pod: worker-1, phase: Pending}]}
  - node: {pod: worker-0, do: drain}
  - given: {pod: worker-0, phase: Running, created: 2}
  - eventually: {anyOf: [{pod: worker-1, phase: Terminating}, {pod: worker-1, phase: Gone}, {pod: worker-1, created: {min: 2}}]}
