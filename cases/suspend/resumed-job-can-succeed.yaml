title: A job that was suspended while running starts again on resume, and can succeed
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - suspend: main
  - given: {job: Suspended, pod: all, phase: Gone}
  - settle: main  # a quick resume has a case of its own
  - resume: main
  - eventually: {job: Unfinished, pod: all, phase: Running}
    within: 16s
  - settle: main
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
