title: A job that is evicted and waits past its deadline runs again with a new one
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
with: kueue
job:
  policy: {activeDeadlineSeconds: 25}
  roles:
    leader: {}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - queue: {fits: 1, evicts: true}
  - given: {job: Suspended, pod: all, phase: Active, count: 0}
  - always: {job: Unfinished}
    for: 25s
  - queue: {fits: 1}
  - eventually: {job: Unfinished, pod: all, phase: Active, count: {min: 1}}
    within: 30s
  - touch: main  # some operators look at the deadline only when woken
  - always: {job: Unfinished}
    for: 2s
