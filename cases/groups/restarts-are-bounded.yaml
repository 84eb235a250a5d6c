title: One failed pod starts the whole job again, as often as maxRestarts allows and no more
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 4}
    within: 20s
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Failed, pod: worker, created: 4}
