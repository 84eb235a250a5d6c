title: Resuming a job gives it a new start time
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
reproduces: [https://github.com/kubernetes/kubernetes/issues/134521]
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running, has: startTime}
  - suspend: main
  - given: {job: Suspended, pod: all, phase: Gone}
  - wait: 7s
  - resume: main
  - eventually:
      has: startTime
      cel: timestamp(startTime) >= timestamp(firstStartTime) + duration('6s')
    pinnedAs: >-
      eventually: the job has a startTime and `timestamp(job.status.startTime) >= timestamp(job.metadata.creationTimestamp) + duration('6s')` holds
