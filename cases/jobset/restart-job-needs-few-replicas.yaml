title: A JobSet with a RestartJob rule may have 1024 Jobs in a replicated Job, and no more
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L429
dialects: [jobset]
with: jobset-alpha
exactJob: true
job: &job
  policy: {managedBy: example.com/other}  # so that no Job is made
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 1024
      spec.failurePolicy.rules: [{name: a, action: RestartJob}]
steps:
  - eventually: {not: {job: Rejected}}
  - submit:
      as: counted
      job: {<<: *job, name: counted, fields: {jobset: {"spec.replicatedJobs[0].replicas": 1025, spec.failurePolicy.rules: [{name: a, action: RestartJob}]}}}
    expect: rejected
  - eventually: {of: counted, job: Rejected, refusal: "1024"}
  - submit:
      as: free
      job: {<<: *job, name: free, fields: {jobset: {"spec.replicatedJobs[0].replicas": 1025, spec.failurePolicy.rules: [{name: a, action: RestartJobAndIgnoreMaxRestarts}]}}}
    expect: rejected
  - eventually: {of: free, job: Rejected, refusal: "1024"}
