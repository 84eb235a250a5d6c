title: Applying the same manifest again is accepted, and does not raise the job's generation
level: extended
basis: https://github.com/kubernetes-sigs/jobset/pull/927
reproduces:
  - https://github.com/kubernetes-sigs/jobset/pull/927
  - https://github.com/volcano-sh/volcano/issues/2238
needs: [leaves-spec-alone]
job:
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - reapply: main
  - reapply: main
  - reapply: main
  # The first apply may change a job that was created by other means.
  - always: {not: {patch: rejected}, cel: job.metadata.generation <= 2}
    for: 1s
