title: A worker that fails is replaced, and the job goes on
level: extended
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/controllers/ray/raycluster_controller.go#L1512
dialects: [rayjob]
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually: {job: Running, pod: worker, phase: Running, created: 2}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, pod: leader, created: 1}
