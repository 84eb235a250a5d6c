title: A small job that comes while a large one is starting gets its pods within seconds, or before half of the other's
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
        - cel: >-
            pods.all(p, timestamp(p.metadata.creationTimestamp) - timestamp(job.metadata.creationTimestamp) <= duration('10s'))
    measure: small_job
