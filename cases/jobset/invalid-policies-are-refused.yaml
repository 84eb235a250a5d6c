title: A JobSet whose policies name what it does not have, or are malformed, is refused; the nearest valid one is not
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/webhooks/jobset_webhook.go
dialects: [jobset]
exactJob: true
job: &job
  policy: {suspend: true}
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - submit:
      as: success-target
      job: {<<: *job, name: success-target, fields: {jobset: {spec.successPolicy: {operator: All, targetReplicatedJobs: [worker, nobody]}}}}
    expect: rejected
  - submit:
      as: success-operator
      job: {<<: *job, name: success-operator, fields: {jobset: {spec.successPolicy.operator: Most}}}
    expect: rejected
  - submit:
      as: rule-target
      job: {<<: *job, name: rule-target, fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: FailJobSet, targetReplicatedJobs: [worker, nobody]}]}}}
    expect: rejected
  - submit:
      as: rule-reason
      job: {<<: *job, name: rule-reason, fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: FailJobSet, onJobFailureReasons: [DeadlineExceeded, Bored]}]}}}
    expect: rejected
  - submit:
      as: rule-twice
      job: {<<: *job, name: rule-twice, fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: FailJobSet}, {name: a, action: RestartJobSet}]}}}
    expect: rejected
  - submit:
      as: rule-start
      job: {<<: *job, name: rule-start, fields: {jobset: {spec.failurePolicy.rules: [{name: 1a, action: FailJobSet}]}}}
    expect: rejected
  - submit:
      as: rule-middle
      job: {<<: *job, name: rule-middle, fields: {jobset: {spec.failurePolicy.rules: [{name: a-b, action: FailJobSet}]}}}
    expect: rejected
  - submit:
      as: rule-end
      job: {<<: *job, name: rule-end, fields: {jobset: {spec.failurePolicy.rules: [{name: "a:", action: FailJobSet}]}}}
    expect: rejected
  - submit:
      as: rule-length
      job: {<<: *job, name: rule-length, fields: {jobset: {spec.failurePolicy.rules: [{name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, action: FailJobSet}]}}}
    expect: rejected
  - submit:
      as: first-depends
      job: {<<: *job, name: first-depends, fields: {jobset: {"spec.replicatedJobs[0].dependsOn": [{name: leader, status: Ready}]}}}
    expect: rejected
  - submit:
      as: unknown-dependency
      job: {<<: *job, name: unknown-dependency, fields: {jobset: {"spec.replicatedJobs[1].dependsOn": [{name: leader, status: Ready}, {name: nobody, status: Ready}]}}}
    expect: rejected
  - submit:
      as: later-dependency
      job: {name: later-dependency, roles: {a: {}, b: {}, c: {}}, fields: {jobset: {"spec.replicatedJobs[1].dependsOn": [{name: c, status: Ready}]}}}
    expect: rejected
  - submit:
      as: two-orders
      job: {<<: *job, name: two-orders, fields: {jobset: {spec.startupPolicy.startupPolicyOrder: InOrder, "spec.replicatedJobs[1].dependsOn": [{name: leader, status: Ready}]}}}
    expect: rejected
  - submit:
      as: coordinator-role
      job: {<<: *job, name: coordinator-role, fields: {jobset: {spec.coordinator: {replicatedJob: nobody}}}}
    expect: rejected
  - submit:
      as: coordinator-job
      job: {<<: *job, name: coordinator-job, fields: {jobset: {spec.coordinator: {replicatedJob: worker, jobIndex: 1}}}}
    expect: rejected
  - submit:
      as: coordinator-pod
      job: {<<: *job, name: coordinator-pod, fields: {jobset: {spec.coordinator: {replicatedJob: worker, podIndex: 2}}}}
    expect: rejected
  - submit:
      as: negative-job
      job: {<<: *job, name: negative-job, fields: {jobset: {spec.coordinator: {replicatedJob: worker, jobIndex: -1}}}}
    expect: rejected
  - submit:
      as: negative-pod
      job: {<<: *job, name: negative-pod, fields: {jobset: {spec.coordinator: {replicatedJob: worker, podIndex: -1}}}}
    expect: rejected
  - submit:
      as: unindexed
      job: {<<: *job, name: unindexed, fields: {jobset: {spec.coordinator: {replicatedJob: worker}, "spec.replicatedJobs[1].template.spec.completionMode": NonIndexed}}}
    expect: rejected
  - submit:
      as: uncounted
      job: {<<: *job, name: uncounted, fields: {jobset: {spec.coordinator: {replicatedJob: worker}, "spec.replicatedJobs[1].template.spec.completions": null}}}
    expect: rejected
  # Either its feature is off, or it needs an unlimited backoffLimit.
  - submit:
      as: in-place
      job: {<<: *job, name: in-place, fields: {jobset: {spec.failurePolicy.restartStrategy: InPlaceRestart}}}
    expect: rejected
  - submit:
      as: ttl
      job: {<<: *job, name: ttl, fields: {jobset: {spec.ttlSecondsAfterFinished: -1}}}
    expect: rejected
  - submit:
      as: too-many-pods
      job: {<<: *job, name: too-many-pods, fields: {jobset: {spec.managedBy: example.com/other, "spec.replicatedJobs[1].replicas": 1073741824}}}
    expect: rejected
  - submit:
      as: nearest
      job:
        <<: *job
        name: nearest
        fields:
          jobset:
            spec.coordinator: {replicatedJob: worker, podIndex: 1}
            spec.failurePolicy.rules:
              - {name: a, action: FailJobSet}
              - {name: "a,b:c_", action: FailJobSet}
              - name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
                action: FailJobSet
                onJobFailureReasons: [BackoffLimitExceeded, DeadlineExceeded, FailedIndexes, MaxFailedIndexesExceeded, PodFailurePolicy]
  - eventually: {of: nearest, not: {job: Rejected}}
  # An action whose feature is off must not be admitted, only to hang.
  - submit:
      as: gated
      job:
        name: gated
        roles: {worker: {script: 1}}
        fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: FailJobSet, onJobFailureReasons: [DeadlineExceeded]}, {name: b, action: RestartJob}]}}
  - eventually: {of: gated, job: [Rejected, Failed]}
