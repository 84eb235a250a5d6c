title: A preemption counts against the retry limit of a job that has no rule to the contrary
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#pod-backoff-failure-policy
needs: [preemption-is-a-failure]
job:
  policy: {backoffLimit: 0}
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: leader, by: preemption}
  - eventually: {job: Failed, pod: leader, created: 1}
