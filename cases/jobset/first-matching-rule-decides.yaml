title: A failure rule applies only if its reasons, its message patterns and its targets all match, and the first that does decides
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L437
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 5}
  roles:
    leader: {}
    worker: {restartPolicy: ExitCode}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - {name: otherReason, action: FailJobSet, onJobFailureReasons: [DeadlineExceeded], onJobFailureMessagePatterns: [exit code]}
        - {name: otherMessage, action: FailJobSet, onJobFailureReasons: [PodFailurePolicy], onJobFailureMessagePatterns: [code 7]}
        - {name: otherTarget, action: FailJobSet, onJobFailureReasons: [PodFailurePolicy], targetReplicatedJobs: [leader]}
        - name: chosen
          action: RestartJobSet
          onJobFailureReasons: [FailedIndexes, PodFailurePolicy]
          onJobFailureMessagePatterns: [code 9, "exit code 4[0-9]"]
          targetReplicatedJobs: [leader, worker]
        - {name: later, action: FailJobSet, onJobFailureReasons: [PodFailurePolicy]}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 42}
  - eventually:
      pod: all
      phase: Running
      created: 4
      allOf: [{object: Event, where: "object.reason == 'FailurePolicy_chosen'"}]
    within: 20s
  # The leader's Job fails by its backoff limit, which no rule names.
  - exit: {pod: leader, code: 42}
  - eventually:
      pod: all
      phase: Running
      created: 6
      cel: has(job.status.restartsCountTowardsMax) && job.status.restartsCountTowardsMax == 2
    within: 20s
  - exit: {pod: worker, code: 7}
  - eventually: {job: Failed, cel: job.status.restarts == 2}
