title: A JobSet that succeeds says so in terminalState, one condition and an event, and keeps only its finished Jobs
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L220
dialects: [jobset]
exactJob: true
job:
  roles:
    first: {}
    second: {}
    third: {}
  fields:
    jobset:
      spec.successPolicy: {operator: Any, targetReplicatedJobs: [second, third]}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: first, code: 0}
  - always: {cel: "size(conditions) == 0 && !has(job.status.terminalState)"}
    for: 2s
  - exit: {pod: third, code: 0}
  - eventually:
      pod: second
      phase: Gone
      cel: >-
        has(job.status.terminalState) && job.status.terminalState == 'Completed' && job.status.restarts == 0
        && conditions.map(c, c.type + ' ' + c.status + ' ' + c.reason) == ['Completed True AllJobsCompleted']
        && size(children) == 2
  - eventually: {object: Event, where: "object.type == 'Normal' && object.reason == 'AllJobsCompleted'"}
    within: 60s  # an operator sends its events late when it is busy
  - always:
      allOf: [{pod: first, phase: Succeeded}, {pod: third, phase: Succeeded}]
      not: {object: Event, where: "object.type == 'Warning' && object.involvedObject.kind == 'JobSet'"}
    for: 1s
