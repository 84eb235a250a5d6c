title: Suspending and resuming a job reach its launcher's Job, its conditions and its events
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L131
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {job: Running, pod: all, phase: Running}
  - suspend: main
  - eventually:
      pod: all
      phase: Gone
      counters: {leader: {active: 0}, worker: {active: 0}}
      cel: >-
        ['Suspended True', 'Running False'].all(wanted,
          conditions.exists(c, c.type + ' ' + c.status == wanted && c.reason == 'MPIJobSuspended'))
        && size(children) == 1 && children[0].spec.suspend
  - resume: main
  - eventually:
      job: Running
      cel: conditions.exists(c, c.type == 'Suspended' && c.status == 'False' && c.reason == 'MPIJobResumed')
  - eventually:
      allOf:
        - {object: Event, where: "object.reason == 'MPIJobSuspended' && object.type == 'Normal'"}
        - {object: Event, where: "object.reason == 'MPIJobResumed' && object.type == 'Normal'"}
    within: 60s  # an operator sends its events late when it is busy
  - wait: 1s  # times are in whole seconds
  - touch: main
  # The start time is that of the resumption, and stays so.
  - always:
      cel: >-
        startTime != null && conditions.exists(c, c.type == 'Suspended'
          && timestamp(startTime) - timestamp(c.lastTransitionTime) <= duration('1s'))
    for: 1s
