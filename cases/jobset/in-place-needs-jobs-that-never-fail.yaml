title: InPlaceRestart is refused unless each Job has the largest backoff limit, replaces only failed pods, and runs all at once
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/467-InPlaceRestart/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job: &job
  policy: {suspend: true}
  roles:
    worker: {replicas: 2}
steps:
  - submit:
      as: limited
      job: {<<: *job, name: limited, fields: {jobset: {spec.failurePolicy.restartStrategy: InPlaceRestart, "spec.replicatedJobs[0].template.spec": {backoffLimit: 2147483646, podReplacementPolicy: Failed}}}}
    expect: rejected
  - eventually: {of: limited, job: Rejected, refusal: backoffLimit}
  - submit:
      as: eager
      job: {<<: *job, name: eager, fields: {jobset: {spec.failurePolicy.restartStrategy: InPlaceRestart, "spec.replicatedJobs[0].template.spec": {backoffLimit: 2147483647, podReplacementPolicy: TerminatingOrFailed}}}}
    expect: rejected
  - eventually: {of: eager, job: Rejected, refusal: podReplacementPolicy}
  - submit:
      as: unsaid
      job: {<<: *job, name: unsaid, fields: {jobset: {spec.failurePolicy.restartStrategy: InPlaceRestart, "spec.replicatedJobs[0].template.spec": {backoffLimit: 2147483647}}}}
    expect: rejected
  - eventually: {of: unsaid, job: Rejected, refusal: podReplacementPolicy}
  - submit:
      as: batches
      job: {<<: *job, name: batches, fields: {jobset: {spec.failurePolicy.restartStrategy: InPlaceRestart, "spec.replicatedJobs[0].template.spec": {backoffLimit: 2147483647, podReplacementPolicy: Failed, completions: 4}}}}
    expect: rejected
  - eventually: {of: batches, job: Rejected, refusal: completions}
