title: When a disruption restarts the whole job, every replica gets a new pod
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
job:
  policy: {maxRestarts: 1}
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: worker, by: preemption}
  - eventually:
      job: Unfinished
      allOf:
        - {pod: leader, phase: Running, created: 2}
        - {pod: worker, phase: Running, created: 2}
    within: 20s
