title: When one failure restarts a large job, every rank gets exactly one new pod
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
parameters: [{pods: 1000, twice: 2000}]
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {replicas: "${pods}"}
steps:
  - given: {pod: all, phase: Running}
  - given: {quiet: 3s}
  - settle: main
  - evict: {pod: worker-17, by: deadline}
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: "${twice}"}
    within: 20s
    measure: recovery
  - eventually: {quiet: 3s, job: Unfinished, pod: worker, count: "${pods}", created: "${twice}"}
