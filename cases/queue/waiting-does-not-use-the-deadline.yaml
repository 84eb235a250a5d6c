title: Time in the queue does not count against a job's deadline
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
with: kueue
job:
  policy: {activeDeadlineSeconds: 30}
  roles:
    leader: {}
steps:
  - queue: {fits: 0}
  - submit: main
  - always: {job: Unfinished}
    for: 31s
  - queue: {fits: 1}
  - eventually: {job: Unfinished, pod: all, phase: Active, count: {min: 1}}
    within: 30s
  - touch: main  # some operators look at the deadline only when woken
  - always: {job: Unfinished}
    for: 2s
