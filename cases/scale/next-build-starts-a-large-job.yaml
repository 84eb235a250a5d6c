title: The next build starts a large job as the first one does, which gives both their times on one cluster
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#completion-mode
parameters: [{pods: 500}]
job:
  roles:
    worker: {replicas: "${pods}"}
steps:
  - given: {pod: worker, phase: Running}
    measure: first_build
  - given: {quiet: 3s}
  - delete: {job: main}
  - given: {pod: all, phase: Gone}
  - given: {quiet: 3s}
  - operator: upgrade
  - submit: {as: next, job: {name: next, roles: {worker: {replicas: "${pods}"}}}}
  - eventually: {of: next, pod: worker, phase: Running, created: "${pods}"}
    measure: next_build
