title: preRunningDeadlineSeconds fails a job whose cluster does not come up
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L283
dialects: [rayjob]
job:
  roles:
    head: {init: wait}
  fields:
    rayjob: {spec.preRunningDeadlineSeconds: 6}
steps:
  - eventually: {job: Failed, has: completionTime}
    within: 20s
  - always: {cel: "timestamp(completionTime) >= timestamp(startTime) + duration('6s')"}
    for: 1s
