title: Placement is exclusive only within a priority, so a Job of another priority may use the same rack
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L47
dialects: [jobset]
exactJob: true
nodes: {count: 2, racks: 1}
job: &job
  roles:
    worker: {}
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 5, preemptionPolicy: Never}
  - given: {pod: worker, phase: Running}
  - submit: {as: second, job: {<<: *job, name: second, roles: {worker: {pod: {priorityClassName: urgent}}}}}
  - eventually: {of: second, pod: worker, phase: Running, allOf: [{of: main, pod: worker, phase: Running}]}
