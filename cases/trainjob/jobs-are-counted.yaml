title: The status counts the suspended, active, ready, succeeded and failed Jobs of each step
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {replicas: 2}
    helper: {init: wait}
steps:
  - eventually:
      cel: >-
        job.?status.?jobsStatus.orValue([]).map(j, [j.name, j.suspended, j.active, j.ready, j.succeeded, j.failed])
        == [['node', 1, 0, 0, 0, 0], ['helper', 1, 0, 0, 0, 0]]
  - resume: main
  - eventually:
      cel: >-
        job.status.jobsStatus.map(j, [j.name, j.suspended, j.active, j.ready, j.succeeded, j.failed])
        == [['node', 0, 1, 1, 0, 0], ['helper', 0, 1, 0, 0, 0]]
  - exit: {pod: worker, code: 0}
  - eventually: {cel: "job.status.jobsStatus.map(j, [j.active, j.succeeded, j.failed]) == [[0, 1, 0], [1, 0, 0]]"}
  - exit: {pod: helper, container: conformance-init, code: 1}
  - eventually: {job: Failed, cel: "job.status.jobsStatus.map(j, [j.succeeded, j.failed]) == [[1, 0], [0, 1]]"}
