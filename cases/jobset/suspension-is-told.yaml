title: Suspending and resuming a JobSet reach its Jobs, counts, condition and events, and new placement reaches its pods
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L153
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {}
    worker:
      labels: {team: vision}
      annotations: {note: kept}
      pod: {tolerations: [{key: old, operator: Exists}]}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
steps:
  - given: {pod: all, phase: Running}
  - suspend: main
  - eventually:
      pod: all
      phase: Gone
      cel: >-
        conditions.map(c, c.type + ' ' + c.status + ' ' + c.reason) == ['Suspended True SuspendedJobs']
        && size(children) == 3 && children.all(c, c.spec.suspend)
        && {'name': 'worker', 'active': 0, 'ready': 0, 'succeeded': 0, 'failed': 0, 'suspended': 2} in job.status.replicatedJobsStatus
  # A queue admits a job, and says where it goes, in one write.
  - patch:
      policy: {suspend: false}
      roles:
        worker:
          labels: {team: speech, queue: admitted}
          annotations: {note: changed}
          pod:
            nodeSelector: {kubernetes.io/os: linux}
            tolerations: [{key: old, operator: Exists}, {key: reserved, operator: Exists}]
            schedulingGates: [{name: training-conformance/never}]
  - eventually:
      pod: worker
      labels: {team: speech, queue: admitted, jobset.sigs.k8s.io/replicatedjob-name: worker}
      where: >-
        pod.metadata.annotations.exists(k, pod.metadata.annotations[k] == 'changed')
        && 'jobset.sigs.k8s.io/job-index' in pod.metadata.annotations
        && has(pod.spec.nodeSelector) && has(pod.spec.schedulingGates)
        && ['old', 'reserved'].all(key, pod.spec.tolerations.exists_one(t, t.key == key))
  - eventually: {pod: leader, phase: Running, where: "!has(pod.spec.nodeSelector)"}
  - eventually:
      cel: >-
        conditions.map(c, c.type + ' ' + c.status + ' ' + c.reason) == ['Suspended False ResumeJobs']
        && job.status.replicatedJobsStatus.all(s, s.suspended == 0)
      allOf:
        - {object: Event, where: "object.type == 'Normal' && object.reason == 'SuspendedJobs'"}
        - {object: Event, where: "object.type == 'Normal' && object.reason == 'ResumeJobs'"}
    within: 60s  # an operator sends its events late when it is busy
