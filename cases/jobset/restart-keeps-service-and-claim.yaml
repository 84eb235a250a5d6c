title: A restart keeps the Service and the claims, and the new pods mount the same claims
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/572-stateful-jobset/README.md
dialects: [jobset]
exactJob: true
job:
  name: kept
  policy: {maxRestarts: 1}
  roles:
    leader: {}
    worker:
      container: {volumeMounts: [{name: cache, mountPath: /cache}]}
      pod: {schedulingGates: [{name: training-conformance/never}]}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache}
              spec: {accessModes: [ReadWriteMany], storageClassName: none, resources: {requests: {storage: 3Mi}}}
steps:
  - given: {pod: leader, phase: Running, allOf: [{pod: worker, created: 1}]}
  - patch: {object: Service, merge: &mark {metadata: {labels: {first: "yes"}}}}
  - patch: {object: PersistentVolumeClaim, name: cache-kept, merge: *mark}
  - exit: {pod: leader, code: 1}
  - eventually:
      pod: worker
      created: 2
      where: pod.spec.volumes.exists_one(v, has(v.persistentVolumeClaim) && v.persistentVolumeClaim.claimName == 'cache-kept')
    within: 20s
  - always:
      allOf:
        - {object: Service, where: &first "has(object.metadata.labels) && 'first' in object.metadata.labels && !has(object.metadata.deletionTimestamp)"}
        - {object: PersistentVolumeClaim, name: cache-kept, where: *first}
    for: 1s
