title: A JobSet can be submitted again, unchanged, to use the claim that it retained
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/572-stateful-jobset/README.md
reproduces: [https://github.com/kubernetes-sigs/jobset/issues/1307]
dialects: [jobset]
exactJob: true
job:
  name: again
  policy: {suspend: true}
  roles:
    worker: {container: {volumeMounts: [{name: cache, mountPath: /cache}]}}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache}
              spec: {accessModes: [ReadWriteMany], storageClassName: none, resources: {requests: {storage: 3Mi}}}
          retentionPolicy: {whenDeleted: Retain}
steps:
  - given: {job: Suspended, object: PersistentVolumeClaim, name: cache-again}
  - settle: main  # the webhook reads claims from a cache
  - delete: {job: main}
  - given: {job: Deleted}
  - submit: {as: second}
  - eventually: {of: second, job: Suspended}
