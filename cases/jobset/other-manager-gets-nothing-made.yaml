title: A JobSet of another manager gets no Job, Service, claim or status
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L176
dialects: [jobset]
exactJob: true
job:
  name: lent
  policy: {managedBy: example.com/other, suspend: true}
  roles:
    worker: {container: {volumeMounts: [{name: cache, mountPath: /cache}]}}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache}
              spec: {accessModes: [ReadWriteMany], storageClassName: none, resources: {requests: {storage: 3Mi}}}
steps:
  - never:
      anyOf:
        - object: Job
        - object: Service
        - {object: PersistentVolumeClaim, name: cache-lent}
        - cel: size(conditions) > 0 || has(job.status) && has(job.status.replicatedJobsStatus)
    for: 2s
