title: A sidecar that exits with 0 does not end the job; the main container does
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md
job:
  roles:
    leader:
      pod:
        containers: [{name: shipper}]
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, container: shipper, code: 0}
  - never: {job: Finished}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
