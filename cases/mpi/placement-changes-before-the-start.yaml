title: Labels, annotations, node selectors, tolerations and gates that change before a job first starts reach every pod
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/controller/mpi_job_controller.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    leader:
      labels: {team: vision}
      annotations: {note: kept}
      pod:
        nodeSelector: {example.com/pool: old}
        tolerations: [{key: old, operator: Exists}]
        schedulingGates: [{name: example.com/old}]
    worker: {}
steps:
  - given: {job: Suspended, object: Job}
  - always:
      pod: all
      created: 0
      not: {has: startTime}
      cel: conditions.exists(c, c.type == 'Created' && c.status == 'True')
    for: 1s
  - patch: {fields: {mpijob-v2beta1: {spec.mpiReplicaSpecs.Launcher.template.spec: {nodeSelector: null, schedulingGates: null}}}}
  - patch:
      roles:
        leader: &admitted
          labels: {team: speech, queue: admitted}
          annotations: {note: changed}
          pod:
            nodeSelector: {kubernetes.io/os: linux}
            tolerations: [{key: reserved, operator: Exists}]
            schedulingGates: [{name: training-conformance/never}]
        worker: *admitted
  - resume: main
  - eventually:
      pod: all
      labels: {team: speech, queue: admitted}
      selectedBy: job
      where: >-
        has(pod.metadata.annotations) && pod.metadata.annotations.exists(k, pod.metadata.annotations[k] == 'changed')
        && has(pod.spec.nodeSelector) && pod.spec.nodeSelector == {'kubernetes.io/os': 'linux'}
        && has(pod.spec.schedulingGates) && pod.spec.schedulingGates == [{'name': 'training-conformance/never'}]
        && pod.spec.tolerations.exists(t, t.key == 'reserved') && !pod.spec.tolerations.exists(t, t.key == 'old')
