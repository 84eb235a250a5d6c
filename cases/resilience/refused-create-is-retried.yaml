title: A create that the API server refuses for a moment is tried again
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md
parameters: [{status: 429}, {status: 500}]
job:
  roles:
    leader: {}
steps:
  - fault: {reject: create, resource: child, status: "${status}", times: 2}
  - submit: main
  - eventually: {job: Unfinished, pod: all, phase: Running}
    within: 15s
