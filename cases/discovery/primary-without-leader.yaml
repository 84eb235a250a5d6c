title: In a job of workers alone, worker 0 and no other is the primary pod
level: extended
basis: https://github.com/kubeflow/trainer/pull/1969
reproduces:
  - https://github.com/kubeflow/trainer/pull/1969
  - https://github.com/kubeflow/trainer/pull/1974
needs: [workers-alone, service-per-replica]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - always:
      allOf:
        - {pod: worker-0, selectedBy: primary}
        - {pod: all, selectedBy: primary, count: 1}
    for: 1s
