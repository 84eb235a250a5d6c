title: When a disruption restarts the whole job, every replica gets a new pod
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: worker-1, by: preemption}
  - eventually:
      job: Unfinished
      allOf:
        - {pod: worker-0, phase: Running, created: 2}
        - {pod: worker-1, phase: Running, created: 2}
    within: 20s
