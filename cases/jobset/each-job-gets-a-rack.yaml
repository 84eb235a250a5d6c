title: Under exclusive placement each Job fills a rack of its own, after a restart too
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
nodes: {count: 4, racks: 2}
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {replicas: 2}
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
      spec.replicatedJobs[name=worker].replicas: 2
steps:
  # A first pod keeps other Jobs out of its rack, so each second pod that runs in the rack that it selects is beside its own.
  - eventually: &apart
      pod: worker
      phase: Running
      cel: >-
        [pods.filter(p, has(p.spec.nodeSelector)).map(p, p.spec.nodeSelector['training-conformance/rack'])].all(racks,
          size(racks) == 2 && racks[0] != racks[1])
    within: 30s  # a Job retries a refused pod with a growing pause
  - exit: {pod: worker-1, code: 1}
  - eventually: {<<: *apart, created: 8}
    within: 45s
