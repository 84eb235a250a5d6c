title: A cluster whose pods are slow to reach the operator's cache gets no extra head or worker
level: extended
basis: https://github.com/ray-project/kuberay/issues/715
reproduces:
  - https://github.com/ray-project/kuberay/issues/715
dialects: [rayjob]
job:
  roles:
    head: {}
    worker: {replicas: 2}
steps:
  - fault: {delayWatch: 3s, resource: pods}
  - submit: main
  - given: {fault: landed}
  - always:
      allOf: [{pod: head, created: {max: 1}}, {pod: worker, created: {max: 2}}]
    for: 6s
  - eventually: {job: Running}
    within: 20s
