title: A job that is over its quota waits, and starts once the quota allows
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
  - always: {job: Unfinished}
    for: 2s
  - given: {pod: all, created: 0}
  - delete: {object: ResourceQuota}
  - eventually: {job: Unfinished, pod: leader, phase: Running}
    within: 30s  # operators retry with a growing pause
