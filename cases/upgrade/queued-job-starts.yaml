title: A job that waits for quota during an upgrade starts once it has some
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md
job:
  roles:
    leader: {}
steps:
  - apply:
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: no-pods}
      spec: {hard: {pods: "0"}}
  - wait: 1s  # admission reads quotas from a cache
  - submit: main
  - given: {pod: all, created: 0}
    for: 2s
  - operator: upgrade
  - delete: {object: ResourceQuota}
  - eventually: {job: Unfinished, pod: leader, phase: Running}
    within: 45s  # operators retry with a growing pause, and a batch Job's has grown throughout the upgrade
