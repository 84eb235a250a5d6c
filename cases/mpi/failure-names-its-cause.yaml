title: A failed job says why, in its condition and in a warning, be it the launcher's pod or the deadline
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L291
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: crashed
  policy: {backoffLimit: 1}
  roles:
    leader: {}
    worker: {}
steps:
  - submit:
      as: overdue
      job: {name: overdue, policy: {activeDeadlineSeconds: 3, cleanPodPolicy: Running}, roles: {leader: {}, worker: {}}}
  - given: {job: Running, pod: all, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {job: Unfinished, counters: {leader: {active: 0, failed: 1}}, not: {has: completionTime}}
  - eventually: {pod: leader, phase: Running, counters: {leader: {active: 1, failed: 1}}}
    within: 25s
  # The cause is that of the last attempt.
  - evict: {pod: leader, by: deadline}
  - eventually:
      counters: {leader: {active: 0, succeeded: 0, failed: 2}}
      has: completionTime
      cel: >-
        conditions.exists(c, c.type == 'Failed' && c.status == 'True' && c.reason == 'BackoffLimitExceeded/DeadlineExceeded'
          && pods.exists(p, has(p.status.message) && c.message.endsWith(p.status.message)))
        && conditions.exists(c, c.type == 'Running' && c.status == 'False')
  - eventually:
      object: Event
      where: object.involvedObject.kind == 'MPIJob' && object.type == 'Warning' && object.reason.startsWith('BackoffLimitExceeded')
    within: 60s  # an operator sends its events late when it is busy
  - eventually:
      of: overdue
      has: completionTime
      pod: worker
      count: 0
      cel: conditions.exists(c, c.type == 'Failed' && c.reason == 'DeadlineExceeded' && c.message.contains('deadline'))
  - eventually:
      of: overdue
      object: Event
      where: object.involvedObject.kind == 'MPIJob' && object.type == 'Warning' && object.reason == 'DeadlineExceeded'
    within: 60s
