title: A JobSet that is suspended, or succeeds, in the middle of a restart no longer says that it is restarting
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L111
dialects: [jobset]
exactJob: true
job:
  name: paused
  policy: {maxRestarts: 1}
  roles: &roles
    leader: {}
    worker: {init: wait}
steps:
  - submit:
      as: done
      job:
        name: done
        policy: {maxRestarts: 1}
        roles: *roles
        fields: {jobset: {spec.successPolicy: {operator: All, targetReplicatedJobs: [leader]}}}
  - given: {pod: leader, phase: Running, allOf: [{of: done, pod: leader, phase: Running}]}
  - exit: {pod: leader, code: 1}
  - exit: {of: done, pod: leader, code: 1}
  - eventually: &again {job: Restarting, pod: leader, phase: Running, created: 2}
    within: 20s
  - eventually: {<<: *again, of: done}
  - suspend: main
  - exit: {of: done, pod: leader, code: 0}
  - eventually: {job: Suspended, not: {job: Restarting}}
  - eventually: {of: done, job: Succeeded, not: {job: Restarting}}
