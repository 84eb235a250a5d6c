title: When a job succeeds, each worker that was still running is counted once as succeeded
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/common/job.go
dialects: [tfjob, pytorchjob, xgboostjob, paddlejob]
job:
  roles:
    leader: {}
    worker: {replicas: 3}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-2, code: 0}
  - given: {counters: {worker: {active: 2, succeeded: 1}}}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, counters: {worker: {active: 0, succeeded: 3}}}
