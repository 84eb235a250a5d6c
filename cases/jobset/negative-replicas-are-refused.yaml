title: A negative number of Jobs is refused
level: extended
basis: https://github.com/kubernetes-sigs/jobset/pull/1279
reproduces: [https://github.com/kubernetes-sigs/jobset/pull/1279]
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: -1
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: replicas}
