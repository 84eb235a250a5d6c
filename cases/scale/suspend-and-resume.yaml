title: Suspending a large job removes all its pods, and resuming it gives every rank exactly one new pod
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
parameters: [{pods: 1000, twice: 2000}]
job:
  roles:
    worker: {replicas: "${pods}"}
steps:
  - given: {pod: all, phase: Running}
  - given: {quiet: 3s}
  - settle: main
  - suspend: main
  - eventually: {job: Suspended, pod: worker, phase: Gone}
    measure: suspended
  - given: {quiet: 3s}
  - settle: main  # a quick resume has a case of its own
  - resume: main
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: "${twice}"}
    within: 16s
    measure: resumed
  - eventually: {quiet: 3s, job: Unfinished, pod: worker, created: "${twice}"}
