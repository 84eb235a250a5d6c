title: Under an empty retention policy a claim belongs to its JobSet, which makes it even while suspended
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L598
dialects: [jobset]
exactJob: true
job:
  name: owner
  policy: {suspend: true}
  roles:
    worker: {container: {volumeMounts: [{name: cache, mountPath: /cache}]}}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache}
              spec: {accessModes: [ReadWriteMany], storageClassName: none, resources: {requests: {storage: 3Mi}}}
          retentionPolicy: {}
steps:
  - eventually:
      object: PersistentVolumeClaim
      name: cache-owner
      where: has(object.metadata.ownerReferences) && object.metadata.ownerReferences.map(o, o.uid) == [job.metadata.uid]
