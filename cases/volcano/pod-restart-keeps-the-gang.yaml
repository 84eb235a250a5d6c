title: Restarting one pod keeps the job's PodGroup, so the job does not queue again
level: extended
basis: https://github.com/volcano-sh/volcano/pull/5342
reproduces: [https://github.com/volcano-sh/volcano/issues/5385]
dialects: [volcano-job]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
  fields:
    volcano-job:
      spec.minAvailable: 2
      spec.policies: [{event: PodFailed, action: RestartPod}]
steps:
  - given: {job: Running, pod: all, phase: Running, allOf: [{object: PodGroup}]}
  # The mark tells this PodGroup from a later one of the same name.
  - patch: {object: PodGroup, merge: {metadata: {labels: {admitted: first}}}}
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Running, pod: worker-1, phase: Running, created: {min: 2}}
    within: 20s
  - always:
      object: PodGroup
      where: has(object.metadata.labels) && 'admitted' in object.metadata.labels
    for: 1s
