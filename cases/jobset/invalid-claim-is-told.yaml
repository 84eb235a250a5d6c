title: A claim that the API server refuses gives the JobSet a warning with the cause, and no Job that would wait for it
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/572-stateful-jobset/README.md
dialects: [jobset]
exactJob: true
job:
  name: unfit
  policy: {suspend: true}
  roles:
    worker: {container: {volumeMounts: [{name: cache, mountPath: /cache}]}}
  fields:
    jobset:
      spec.volumeClaimPolicies:
        - templates:
            - metadata: {name: cache}
              spec: {accessModes: [Sometimes], storageClassName: none, resources: {requests: {storage: 3Mi}}}
steps:
  - eventually:
      anyOf:
        - job: Rejected
        - {object: Event, where: "object.type == 'Warning' && object.message.contains('accessModes')"}
    within: 60s  # an operator sends its events late when it is busy
  - never: {object: Job}
    for: 1s
