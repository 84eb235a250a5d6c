title: A Job under exclusive placement waits while a JobSet of any namespace, even one that is not exclusive, has a pod in the rack
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L42
dialects: [jobset]
exactJob: true
nodes: {count: 2, racks: 1}
job:
  roles:
    worker: {}
steps:
  - given: {pod: worker, phase: Running}
  - submit:
      as: second
      otherNamespace: true
      job:
        roles: {worker: {}}
        fields:
          jobset:
            metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
  - given: {of: second, pod: worker, created: 1}
  - always: {of: second, pod: worker, where: "!has(pod.spec.nodeName)"}
    for: 2s
  - delete: {job: main}
  - eventually: {of: second, pod: worker, phase: Running}
    within: 30s
