title: Every Job and pod is told the coordinator's address, which is that of the pod that the spec names
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L156
dialects: [jobset]
exactJob: true
job:
  name: led
  roles:
    leader: {}
    worker: {replicas: 3}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
      spec.coordinator: {replicatedJob: worker, jobIndex: 1, podIndex: 2}
      spec.network.subdomain: fabric
steps:
  - submit:
      as: plain
      job: {name: plain, roles: {leader: {}}, fields: {jobset: {spec.coordinator.replicatedJob: leader}}}
  - eventually:
      pod: all
      labels: {jobset.sigs.k8s.io/coordinator: led-worker-1-2.fabric}
      cel: &everywhere >-
        ['jobset.sigs.k8s.io/coordinator'].all(key, (children + pods).all(o, [o.metadata.labels, o.metadata.annotations].all(m,
          key in m && pods.exists(p, has(p.spec.subdomain) && m[key] == p.spec.hostname + '.' + p.spec.subdomain))))
  - eventually: {of: plain, pod: all, labels: {jobset.sigs.k8s.io/coordinator: plain-leader-0-0.plain}, cel: *everywhere}
