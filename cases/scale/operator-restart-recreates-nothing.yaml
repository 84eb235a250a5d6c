title: An operator that restarts beside a large job and many small ones disturbs none of their pods
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
parameters: [{pods: 1000, jobs: 50}]
job:
  roles:
    worker: {replicas: "${pods}"}
steps:
  - submit: {as: small, copies: "${jobs}", job: {roles: {worker: {replicas: 2}}}}
  - given: {pod: all, phase: Running}
  - given: {of: small, pod: all, phase: Running}
  - given: {quiet: 3s}
  - operator: kill
  - operator: start
  - always:
      allOf:
        - {job: Unfinished, pod: worker, phase: Running, attempts: "${pods}"}
        - {of: small, job: Unfinished, pod: worker, phase: Running, attempts: 2}
    for: 10s
  - eventually: {quiet: 3s, pod: worker, attempts: "${pods}", allOf: [{of: small, pod: worker, attempts: 2}]}
