title: A replicated Job that depends on itself, and so could never start, is refused
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/672-serial-job-execution/README.md
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: worker, status: Ready}]
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: worker}
