title: The refusal of a policy names the value that is wrong, and each one if there are several
level: extended
basis: https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md
dialects: [jobset]
exactJob: true
job: &job
  policy: {suspend: true}
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - submit:
      as: success
      job: {<<: *job, name: success, fields: {jobset: {spec.successPolicy: {operator: All, targetReplicatedJobs: [worker, nobody]}}}}
    expect: rejected
  - eventually: {of: success, job: Rejected, refusal: nobody}
  - submit:
      as: target
      job: {<<: *job, name: target, fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: FailJobSet, targetReplicatedJobs: [worker, nobody]}]}}}
    expect: rejected
  - eventually: {of: target, job: Rejected, refusal: nobody}
  - submit:
      as: reason
      job: {<<: *job, name: reason, fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: FailJobSet, onJobFailureReasons: [Bored]}]}}}
    expect: rejected
  - eventually: {of: reason, job: Rejected, refusal: Bored}
  - submit:
      as: twice
      job: {<<: *job, name: twice, fields: {jobset: {spec.failurePolicy.rules: [{name: sameName, action: FailJobSet}, {name: sameName, action: RestartJobSet}]}}}
    expect: rejected
  - eventually: {of: twice, job: Rejected, refusal: sameName}
  - submit:
      as: rule
      job: {<<: *job, name: rule, fields: {jobset: {spec.failurePolicy.rules: [{name: with-dash, action: FailJobSet}]}}}
    expect: rejected
  - eventually: {of: rule, job: Rejected, refusal: with-dash}
  - submit:
      as: order
      job: {<<: *job, name: order, fields: {jobset: {"spec.replicatedJobs[1].dependsOn": [{name: nobody, status: Ready}]}}}
    expect: rejected
  - eventually: {of: order, job: Rejected, refusal: nobody}
  - submit:
      as: role
      job: {<<: *job, name: role, fields: {jobset: {spec.coordinator: {replicatedJob: nobody}}}}
    expect: rejected
  - eventually: {of: role, job: Rejected, refusal: nobody}
  - submit:
      as: copy
      job: {<<: *job, name: copy, fields: {jobset: {spec.coordinator: {replicatedJob: worker, jobIndex: 7}}}}
    expect: rejected
  - eventually: {of: copy, job: Rejected, refusal: job index 7}
  - submit:
      as: rank
      job: {<<: *job, name: rank, fields: {jobset: {spec.coordinator: {replicatedJob: worker, podIndex: 8}}}}
    expect: rejected
  - eventually: {of: rank, job: Rejected, refusal: pod index 8}
  - submit:
      as: uncounted
      job: {<<: *job, name: uncounted, fields: {jobset: {spec.coordinator: {replicatedJob: worker}, "spec.replicatedJobs[1].template.spec.completions": null}}}
    expect: rejected
  - eventually: {of: uncounted, job: Rejected, refusal: completions}
  - submit:
      as: both
      job: {<<: *job, name: both, fields: {jobset: {spec.coordinator: {replicatedJob: absent}, spec.successPolicy: {operator: Any, targetReplicatedJobs: [nobody]}}}}
    expect: rejected
  - eventually: {of: both, job: Rejected, refusal: nobody}
  - eventually: {of: both, job: Rejected, refusal: absent}
