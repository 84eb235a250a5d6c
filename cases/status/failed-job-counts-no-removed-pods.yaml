title: A failed job does not count pods that it has removed as active
level: advisory
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L78
reproduces: [https://github.com/kubeflow/trainer/pull/897]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
    worker: {}
  fields:
    volcano-job: {spec.policies: [{event: PodFailed, action: TerminateJob}]} # or it waits for every pod
steps:
  - given: {pod: all, phase: Running, counters: {worker: {active: 1}}}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed, pod: worker, phase: Gone}
  - eventually: {counters: {worker: {active: 0}}}
