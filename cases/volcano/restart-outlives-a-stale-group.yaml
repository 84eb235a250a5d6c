title: A job that restarts gets a new PodGroup, though the controller hears late that the old one is gone
level: extended
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/docs/user-guide/how_to_use_job_policy.md
dialects: [volcano-job]
exactJob: true
nodes: {count: 1, slots: 4}  # room that is its own, so a pod that waits is not put down to the cluster
job:
  roles:
    worker: {replicas: 2}
  fields:
    volcano-job:
      spec.minAvailable: 1  # or the failure changes the group's phase, and that news wakes the controller later
      spec.tasks[name=worker].minAvailable: 1
      spec.policies: [{event: PodFailed, action: RestartJob}]
steps:
  - given: {job: Running, pod: all, phase: Running, allOf: [{object: PodGroup, where: "object.status.phase == 'Running'"}]}
  # The mark tells this PodGroup from a later one of the same name.
  - patch: {object: PodGroup, merge: {metadata: {labels: {admitted: first}}}}
  - settle: main  # so that only what follows is held back
  - fault: {delayWatch: 4s, resource: podgroups}
  - exit: {pod: worker-1, code: 1}
  - given: {was: Restarting}
  - eventually:
      object: PodGroup
      where: "!has(object.metadata.labels) || !('admitted' in object.metadata.labels)"
    within: 15s
