title: A job that passes its deadline is not retried, whatever its backoff limit
level: extended
basis: https://github.com/ray-project/kuberay/pull/2241
dialects: [rayjob]
job:
  policy: {activeDeadlineSeconds: 8, backoffLimit: 2}
  roles:
    head: {}
steps:
  - given: {pod: head, created: 1}
  - eventually: {job: Failed, pod: head, created: 1}
    within: 16s
