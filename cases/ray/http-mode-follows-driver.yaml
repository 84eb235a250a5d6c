title: In HTTPMode the operator submits the job itself, and reports how its driver ended
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L262
dialects: [rayjob]
parameters:
  - {code: 0, end: Succeeded}
  - {code: 1, end: Failed}
job:
  roles:
    head:
      pod:
        containers: [{name: driver}]
  fields:
    rayjob: {spec.submissionMode: HTTPMode}
steps:
  - given: {pod: head, phase: Running}
  - eventually: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
    within: 15s
  - exit: {pod: head, container: driver, code: "${code}"}
  - eventually: {job: "${end}", object: Job, count: 0}
