title: A rule restarts the JobSet even with the longest name, and every character, that is allowed
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L446
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 3}
  roles:
    worker: {}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - name: "Z9_,:xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
          action: RestartJobSet
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 2, cel: job.status.restarts == 1}
    within: 20s
