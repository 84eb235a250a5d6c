title: A job that succeeds reports Created, Running and Succeeded, each with its reason and event, and no warning
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L282
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
steps:
  - eventually:
      cel: >-
        ['Created', 'Running'].all(t, conditions.exists_one(c, c.type == t && c.status == 'True'
          && has(c.reason) && c.reason == 'MPIJob' + t && has(c.message) && c.message.contains(job.metadata.name)))
        && size(conditions) == 2
  - wait: 3s
  - touch: main
  # Nothing has changed, so the times stay old.
  - always:
      cel: >-
        startTime == firstStartTime && completionTime == null
        && conditions.all(c, ['lastTransitionTime', 'lastUpdateTime'].all(k, k in c && now - timestamp(c[k]) > duration('1500ms')))
    for: 1s
  - exit: {pod: leader, code: 0}
  - eventually:
      counters: {leader: {active: 0, succeeded: 1, failed: 0}}
      has: completionTime
      cel: >-
        ['Created True MPIJobCreated', 'Running False MPIJobRunning', 'Succeeded True MPIJobSucceeded'].all(wanted,
          conditions.exists(c, has(c.reason) && c.type + ' ' + c.status + ' ' + c.reason == wanted))
        && size(conditions) == 3 && conditions[2].type == 'Succeeded'
        && startTime == firstStartTime && completionTime > startTime
  - eventually:
      allOf:
        - {object: Event, where: "object.reason == 'MPIJobCreated'"}
        - {object: Event, where: "object.reason == 'MPIJobRunning'"}
        - {object: Event, where: "object.reason == 'MPIJobSucceeded'"}
    within: 60s  # an operator sends its events late when it is busy
  - never:
      object: Event
      where: >-
        object.involvedObject.kind == 'MPIJob'
        && (object.type == 'Warning' || object.reason in ['MPIJobSuspended', 'MPIJobResumed'])
    for: 1s
