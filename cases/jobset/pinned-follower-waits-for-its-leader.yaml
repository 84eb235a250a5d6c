title: A pod that selects its own domain still waits until its Job's first pod is scheduled, and is told so
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/webhooks/pod_webhook.go
dialects: [jobset]
exactJob: true
job:
  roles:
    worker:
      replicas: 2
      pod:
        nodeSelector: {training-conformance/rack: one}
        schedulingGates: [{name: training-conformance/never}]
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - given: {pod: worker-0, phase: Pending}
  - eventually: {object: Event, where: "object.reason == 'FailedCreate' && object.message.matches('leader.*scheduled')"}
    within: 60s  # a controller sends its events late when it is busy
  - always: {pod: worker-1, created: 0}
    for: 2s
