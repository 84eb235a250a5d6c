title: While its cluster cannot get a pod, the job's status says why
level: extended
basis: https://github.com/ray-project/kuberay/pull/4191
reproduces:
  - https://github.com/ray-project/kuberay/pull/4191
dialects: [rayjob]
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
  - eventually:
      cel: >-
        has(job.status) && has(job.status.rayClusterStatus) && has(job.status.rayClusterStatus.conditions)
        && job.status.rayClusterStatus.conditions.exists(c, c.type == 'ReplicaFailure' && c.status == 'True')
    within: 15s
