title: A Job of a suspended JobSet that someone resumes is suspended again
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L154
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - given: {job: Suspended, object: Job}
  - settle: main
  - patch: {object: Job, merge: {spec: {suspend: false}}}
  - eventually: {object: Job, where: object.spec.suspend}
