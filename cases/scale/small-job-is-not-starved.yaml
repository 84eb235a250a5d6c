title: A small job is not held up by a large one, either while that starts or just after
level: extended
basis: https://github.com/kubeflow/trainer/issues/2318
parameters: [{pods: 1000, half: 500}]
job:
  roles:
    worker: {replicas: "${pods}"}
steps:
  - given: {pod: worker, created: {min: 1}}
  - submit: {as: small, job: {name: small, roles: {worker: {replicas: 2}}}}
  - eventually:
      of: small
      pod: worker
      created: 2
      anyOf:
        - {of: main, pod: worker, created: {max: "${half}"}}
        - cel: &prompt >-
            pods.all(p, timestamp(p.metadata.creationTimestamp) - timestamp(job.metadata.creationTimestamp) <= duration('10s'))
    measure: small_job
  - given: {pod: worker, phase: Running}
  - given: {quiet: 3s}
  - submit: {as: later, job: {name: later, roles: {worker: {replicas: 2}}}}
  - eventually: {of: later, pod: worker, created: 2}
    measure: later_job
  - eventually: {of: later, cel: *prompt}
