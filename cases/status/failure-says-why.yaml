title: A failed job's condition says whether a replica, the backoff limit or the deadline ended it
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L118
dialects: [tfjob, pytorchjob, mpijob-v1, xgboostjob, paddlejob, jaxjob]
job:
  roles:
    worker: {replicas: 2}
steps:
  - submit: {as: late, job: {name: late, policy: {activeDeadlineSeconds: 1}, roles: {leader: {}}}}
  - submit: {as: retried, job: {name: retried, policy: {backoffLimit: 0}, roles: {leader: {restartPolicy: OnFailure}}}}
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually:
      counters: {worker: {failed: 1, succeeded: 0}}
      cel: >-
        conditions.exists(c, c.type == 'Failed' && c.reason.startsWith(job.kind) && c.reason.endsWith('Failed')
          && c.message.contains('Worker'))
  - exit: {of: retried, pod: leader, code: 1}
  - eventually:
      of: retried
      has: completionTime
      cel: conditions.exists(c, c.type == 'Failed' && c.reason == job.kind + 'Failed' && c.message.contains('backoff limit'))
  - given: {of: late, has: startTime}
  - wait: 2s
  - touch: late
  - eventually:
      of: late
      has: completionTime
      cel: conditions.exists(c, c.type == 'Failed' && c.reason == job.kind + 'Failed' && c.message.contains('deadline'))
