title: A failure rule matches a Job that failed for the reason that it names
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/262-ConfigurableFailurePolicy/README.md
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].template.spec: "${limits}"
      spec.failurePolicy.rules:
        - {name: other, action: RestartJobSet, onJobFailureReasons: [PodFailurePolicy]}
        - {name: fatal, action: FailJobSet, onJobFailureReasons: ["${reason}"]}
parameters:
  - {reason: FailedIndexes, limits: {backoffLimit: 9, backoffLimitPerIndex: 0}}
  - {reason: MaxFailedIndexesExceeded, limits: {backoffLimit: 9, backoffLimitPerIndex: 0, maxFailedIndexes: 0}}
  - {reason: BackoffLimitExceeded, limits: {backoffLimit: 0}}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually: {job: Failed, cel: job.status.restarts == 0}
