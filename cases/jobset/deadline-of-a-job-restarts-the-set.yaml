title: A Job that misses its deadline sets off the rule for DeadlineExceeded, and its successor gets a new deadline
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/262-ConfigurableFailurePolicy/README.md
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 1, activeDeadlineSeconds: 2}
  roles:
    worker: {pod: {schedulingGates: [{name: training-conformance/never}]}}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - {name: slow, action: RestartJobSet, onJobFailureReasons: [DeadlineExceeded]}
        - {name: fatal, action: FailJobSet}
steps:
  - eventually:
      job: Failed
      cel: job.status.restarts == 1 && conditions.exists(c, c.reason == 'ReachedMaxRestarts')
    within: 30s
