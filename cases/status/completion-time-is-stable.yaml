title: A job's completion time is the moment that it ended, and later changes do not move it
level: core
basis: https://github.com/kubernetes/api/blob/v0.36.3/batch/v1/types.go
job:
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - eventually: {has: completionTime}
  - wait: 4s
  - touch: main
  - always:
      has: completionTime
      cel: >-
        completionTime != null && timestamp(completionTime) <= timestamp(firstCompletionTime) + duration('2s')
        && conditions.all(c, !has(c.type) || !(c.type in ['Succeeded', 'Complete'])
          || timestamp(completionTime) <= timestamp(c.lastTransitionTime) + duration('2s'))
    for: 2s
    pinnedAs: >-
      always: the job has a completionTime and `!has(job.status.completionTime) || job.status.conditions.exists(c, c.type in ['Succeeded', 'Complete'] && timestamp(job.status.completionTime) <= timestamp(c.lastTransitionTime) + duration('2s'))` holds
