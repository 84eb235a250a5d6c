title: A change to what is fixed in a suspended JobSet is refused, with the name of the field
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L132
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true, maxRestarts: 1}
  roles:
    leader: {container: {volumeMounts: [{name: cache, mountPath: /cache}]}}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: leader, status: Ready}]
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache}
              spec: {accessModes: [ReadWriteMany], storageClassName: none, resources: {requests: {storage: 3Mi}}}
steps:
  - given: {job: Suspended}
  - patch: {fields: {jobset: {spec.network.enableDNSHostnames: false}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.network}
  - patch: {fields: {jobset: {spec.network.publishNotReadyAddresses: false}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.network}
  - patch: {fields: {jobset: {spec.successPolicy.targetReplicatedJobs: [leader]}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.successPolicy}
  - patch: {fields: {jobset: {spec.failurePolicy.restartStrategy: BlockingRecreate}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.failurePolicy}
  - patch: {fields: {jobset: {spec.failurePolicy.rules: [{name: fatal, action: FailJobSet}]}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.failurePolicy}
  - patch: {fields: {jobset: {"spec.volumeClaimPolicies[0].retentionPolicy.whenDeleted": Retain}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.volumeClaimPolicies}
  - patch: {fields: {jobset: {"spec.replicatedJobs[1].dependsOn[0].status": Complete}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: dependsOn}
  - patch: {fields: {jobset: {"spec.replicatedJobs[1].dependsOn": null}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.replicatedJobs}
  - patch: {fields: {jobset: {"spec.replicatedJobs[1].groupName": others}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.replicatedJobs}
  - patch: {fields: {jobset: {"spec.replicatedJobs[1].name": renamed}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.replicatedJobs}
  - patch: {fields: {jobset: {"spec.replicatedJobs[1].template.spec.backoffLimit": 4}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.replicatedJobs}
  - patch: {fields: {jobset: {"spec.replicatedJobs[name=added].template.spec.template.spec.containers": [{name: main, image: none}]}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.replicatedJobs}
  - patch: {fields: {jobset: {spec.managedBy: jobset.sigs.k8s.io/jobset-controller}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: spec.managedBy}
