title: A replicated Job waits for every Job of each that it depends on to be ready or complete, after a resumption too
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L337
dialects: [jobset]
exactJob: true
job:
  roles:
    a: {script: 0}
    b: {init: wait}
    c: {}
    d: {}
    e: {}
  fields:
    jobset:
      spec.replicatedJobs[name=b].replicas: 2
      spec.replicatedJobs[name=c].dependsOn: [{name: a, status: Ready}, {name: b, status: Ready}]
      spec.replicatedJobs[name=d].dependsOn: [{name: a, status: Complete}, {name: b, status: Complete}]
      spec.replicatedJobs[name=e].dependsOn: [{name: a, status: Complete}]
steps:
  # One that waits does not hold up those after it.
  - eventually: {pod: e, phase: Running, allOf: [{pod: b, phase: Pending}]}
  - exit: {pod: b-0, container: conformance-init, code: 0}
  - always: {allOf: [{pod: c, created: 0}, {pod: d, created: 0}]}
    for: 2s
  - exit: {pod: b-1, container: conformance-init, code: 0}
  - eventually: {pod: c, phase: Running}
  - exit: {pod: b-0, code: 0}
  - always: {pod: d, created: 0}
    for: 2s
  - suspend: main
  - eventually:
      allOf: [{pod: c, phase: Gone}, {pod: b-1, phase: Gone}]
      cel: job.status.replicatedJobsStatus.all(s, s.ready == 0)
  - resume: main
  - eventually: {pod: b-1, phase: Pending, created: 2}
  - always: {pod: c, created: 1}
    for: 1s
  - exit: {pod: b-1, container: conformance-init, code: 0}
  - eventually: {pod: c, phase: Running}
  - exit: {pod: b-1, code: 0}
  - eventually: {pod: d, phase: Running}
