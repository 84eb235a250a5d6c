title: A job does not take over the failure of an earlier one of the same name
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L146
needs: [worker-failure-fails-job, workers-alone]
exactJob: true
job:
  name: reused
  roles:
    worker: {script: 1}
steps:
  - given: {job: Failed}
  - fault: {delayWatch: 3s, resource: child}  # so that the operator still sees what the old job made
  - delete: {job: main}
  - given: {job: Deleted}
  - submit: {as: second, job: {name: reused, roles: {worker: {}}}}
  - eventually: {of: second, job: Unfinished, pod: worker, phase: Running}
    within: 20s
