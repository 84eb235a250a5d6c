title: A replicated Job that waits for another has counts of zero and no Job, in a suspended JobSet too
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L353
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: leader, status: Ready}]
steps:
  - eventually:
      job: Suspended
      cel: >-
        has(job.status.replicatedJobsStatus) && job.status.replicatedJobsStatus.exists(s, s.name == 'leader' && s.suspended == 1)
        && {'name': 'worker', 'active': 0, 'ready': 0, 'succeeded': 0, 'failed': 0, 'suspended': 0} in job.status.replicatedJobsStatus
  - always: {object: Job, count: 1}
    for: 1s
