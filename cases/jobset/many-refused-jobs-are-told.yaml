title: Jobs that the API server refuses give the JobSet a warning, however many they are
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/constants/constants.go#L66
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {pod: {activeDeadlineSeconds: -1}}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 8
steps:
  - eventually:
      anyOf:
        - job: Rejected
        - {object: Event, where: "object.type == 'Warning' && object.message.contains('activeDeadlineSeconds')"}
    within: 30s
