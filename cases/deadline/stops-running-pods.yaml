title: A job that fails at its deadline has its running pods stopped
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
job:
  policy: {activeDeadlineSeconds: 8, cleanPodPolicy: Running}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - wait: 9s
  - touch: main
  - eventually: {job: Failed, pod: all, phase: Active, count: 0}
