title: A failed job's running pods are stopped at once, not when its TTL expires
level: extended
basis: https://github.com/kubernetes-sigs/jobset/pull/667
reproduces: [https://github.com/kubernetes-sigs/jobset/pull/667]
needs: [worker-failure-fails-job]
job:
  policy: {ttlSecondsAfterFinished: 300, cleanPodPolicy: Running}
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed}
  - eventually: {pod: worker, phase: Active, count: 0}
