title: An elastic job with a master does not end with a worker, and its node range is the policy's
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/pytorch/pytorchjob_controller.go
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    leader: {}
    worker: {replicas: 2}
  fields:
    pytorchjob: {spec.elasticPolicy: {minReplicas: 2, maxReplicas: 5}}
steps:
  - given: {pod: all, phase: Running}
  - eventually: {pod: all, env: {PET_NNODES: "2:5"}, where: "'MASTER_ADDR' in env"}
  - exit: {pod: worker-0, code: 0}
  - eventually: {job: Unfinished, counters: {worker: {succeeded: 1}}}
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Failed}
