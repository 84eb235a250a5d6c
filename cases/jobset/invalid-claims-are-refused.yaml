title: A claim template must be mounted, have a name of its own that fits, and agree with a claim that already exists
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L574
dialects: [jobset]
exactJob: true
job: &job
  name: fresh
  policy: {suspend: true}
  roles:
    worker: &mounts
      container: {volumeMounts: [{name: cache, mountPath: /cache}]}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - &cache
              metadata: {name: cache}
              spec: &claim
                accessModes: [ReadWriteMany]
                storageClassName: none
                volumeMode: Filesystem
                resources: {requests: {storage: 3Mi}}
steps:
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: cache-old}, spec: *claim}
  - eventually: {job: Suspended}
  - settle: main  # the webhook reads claims from a cache
  - submit:
      as: unmounted
      job: {<<: *job, name: unmounted, roles: {worker: {}}}
    expect: rejected
  - submit:
      as: clash
      job: {<<: *job, name: clash, roles: {leader: *mounts, worker: {pod: {volumes: [{name: cache, emptyDir: {}}]}}}}
    expect: rejected
  - submit:
      as: twice
      job: {<<: *job, name: twice, fields: {jobset: {spec.volumeClaimPolicies: [{templates: [*cache]}, {templates: [*cache]}]}}}
    expect: rejected
  - submit:
      as: half-mounted
      job: {<<: *job, name: half, fields: {jobset: {spec.volumeClaimPolicies: [{templates: [*cache, {<<: *cache, metadata: {name: idle}}]}]}}}
    expect: rejected
  - submit:
      as: elsewhere
      job: {<<: *job, name: elsewhere, fields: {jobset: {spec.volumeClaimPolicies: [{templates: [{<<: *cache, metadata: {name: cache, namespace: other}}]}]}}}
    expect: rejected
  - submit:
      as: capital
      job:
        <<: *job
        name: capital
        roles: {worker: {container: {volumeMounts: [{name: Cache, mountPath: /cache}]}}}
        fields: {jobset: {spec.volumeClaimPolicies: [{templates: [{<<: *cache, metadata: {name: Cache}}]}]}}
    expect: rejected
  - submit:
      as: long
      job: {<<: *job, name: no-claim-in-58-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, roles: {w: {<<: *mounts, replicas: null}}}
    expect: rejected
  - submit:
      as: would-delete
      job: {<<: *job, name: old}
    expect: rejected
  - submit:
      as: other-size
      job: {<<: *job, name: old, fields: {jobset: {spec.volumeClaimPolicies: [{retentionPolicy: &retain {whenDeleted: Retain}, templates: [{<<: *cache, spec: {<<: *claim, resources: {requests: {storage: 4Mi}}}}]}]}}}
    expect: rejected
  - submit:
      as: reuses
      job:
        <<: *job
        name: old
        fields: {jobset: {spec.volumeClaimPolicies: [{retentionPolicy: *retain, templates: [*cache]}]}}
  - eventually: {of: reuses, not: {job: Rejected}}
  - submit:
      as: fits
      job:
        <<: *job
        name: claim-in-57-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
        roles: {w: {<<: *mounts, replicas: null}}
  - eventually: {of: fits, not: {job: Rejected}}
