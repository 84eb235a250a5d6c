title: When several Jobs have failed, the first rule that matches any decides, the first such Job is named, and success does not count
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/controllers/failure_policy.go
dialects: [jobset]
exactJob: true
job:
  name: no-rule
  roles: &roles
    first: {}
    second: {}
    third: {}
steps:
  - submit:
      as: rule
      job: {name: with-rule, roles: *roles, fields: {jobset: {spec.failurePolicy.rules: [{name: fatal, action: FailJobSet}]}}}
  - submit:
      as: order
      job:
        name: ordered
        policy: {maxRestarts: 1}
        roles: *roles
        fields:
          jobset:
            spec.successPolicy.operator: Any
            spec.failurePolicy.rules:
              - {name: fatal, action: FailJobSet, targetReplicatedJobs: [third]}
              - {name: again, action: RestartJobSet}
  - given: {pod: all, phase: Running, allOf: [{of: rule, pod: all, phase: Running}, {of: order, pod: all, phase: Running}]}
  - operator: stop
  - exit: {pod: second, code: 1}
  - exit: {of: rule, pod: second, code: 1}
  - exit: {of: order, pod: second, code: 1}
  - given:
      cel: &one children.exists(c, has(c.status.conditions) && c.status.conditions.exists(d, d.type == 'Failed'))
      allOf: [{of: rule, cel: *one}, {of: order, cel: *one}]
  - wait: 1s  # times are in whole seconds
  - exit: {pod: first, code: 1}
  - exit: {pod: third, code: 1}
  - exit: {of: rule, pod: first, code: 1}
  - exit: {of: rule, pod: third, code: 1}
  - exit: {of: order, pod: first, code: 0}
  - exit: {of: order, pod: third, code: 1}
  - given:
      cel: &all children.all(c, has(c.status.conditions) && c.status.conditions.exists(d, d.type in ['Failed', 'Complete']))
      allOf: [{of: rule, cel: *all}, {of: order, cel: *all}]
  - operator: start
  - eventually:
      cel: &named conditions.exists(c, c.type == 'Failed' && c.message.contains('-second-0'))
  - eventually: {of: rule, cel: *named}
  - eventually:
      of: order
      cel: job.status.restarts == 0 && conditions.exists(c, c.type == 'Failed' && c.message.contains('-third-0'))
