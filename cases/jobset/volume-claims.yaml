title: Each claim template gives one claim, which the pods that mount it get, and which goes with the JobSet unless retained
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L573
dialects: [jobset]
exactJob: true
job:
  name: stored
  roles:
    first:
      container: {volumeMounts: [{name: cache, mountPath: /cache}]}
      pod:
        schedulingGates: &never [{name: training-conformance/never}]
        containers: [{name: shipper, volumeMounts: [{name: scratch, mountPath: /scratch}, {name: cache, mountPath: /cache}]}]
    second:
      pod:
        schedulingGates: *never
        initContainers: [{name: download, volumeMounts: [{name: model, mountPath: /model}]}]
    third:
      pod: {schedulingGates: *never}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache, labels: {tier: gold}, annotations: {note: kept}}
              spec: &claim {accessModes: [ReadWriteMany], storageClassName: none, resources: {requests: {storage: 3Mi}}}
            - {metadata: {name: scratch}, spec: *claim}
        - templates: [{metadata: {name: model}, spec: *claim}]
          retentionPolicy: {whenDeleted: Retain}
steps:
  - eventually:
      pod: all
      where: >-
        pod.spec.volumes.filter(v, has(v.persistentVolumeClaim)).map(v, v.name + ' ' + v.persistentVolumeClaim.claimName)
        == {'first': ['cache cache-stored', 'scratch scratch-stored'], 'second': ['model model-stored'], 'third': []}[group]
  - eventually:
      object: PersistentVolumeClaim
      name: cache-stored
      where: >-
        has(object.metadata.labels) && object.metadata.labels == {'tier': 'gold', 'jobset.sigs.k8s.io/jobset-name': 'stored'}
        && has(object.metadata.annotations) && 'note' in object.metadata.annotations
        && object.spec.accessModes == ['ReadWriteMany'] && object.spec.resources.requests.storage == '3Mi'
  - eventually:
      allOf: [{object: PersistentVolumeClaim, name: scratch-stored}, {object: PersistentVolumeClaim, name: model-stored}]
  - delete: {job: main}
  # A claim outlasts its deletion for as long as its protection holds.
  - eventually:
      not:
        anyOf:
          - &kept {object: PersistentVolumeClaim, name: cache-stored, where: "!has(object.metadata.deletionTimestamp)"}
          - {<<: *kept, name: scratch-stored}
  - always: {<<: *kept, name: model-stored}
    for: 1s
