title: Head and workers go when a job ends if shutdownAfterJobFinishes is set, and only then
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L291
dialects: [rayjob]
parameters:
  - {shutdown: true, left: 0}
  - {shutdown: false, left: 2}
job:
  roles:
    leader: {}
    worker: {}
  fields:
    rayjob: {spec.shutdownAfterJobFinishes: "${shutdown}"}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: &left {pod: all, phase: Running, count: "${left}"}
  - always: *left
    for: 4s
