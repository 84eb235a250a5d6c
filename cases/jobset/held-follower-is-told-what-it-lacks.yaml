title: The refusal of a pod that has a node selector, but no domain yet, names the topology or the leader
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/troubleshooting/_index.md#L107
dialects: [jobset]
exactJob: true
job:
  roles:
    worker:
      replicas: 2
      pod:
        nodeSelector: {kubernetes.io/os: linux}
        schedulingGates: [{name: training-conformance/never}]
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - given: {object: Event, where: "object.reason == 'FailedCreate'"}
    within: 60s  # a controller sends its events late when it is busy
  - eventually: {object: Event, where: "object.reason == 'FailedCreate' && object.message.matches('leader|conformance/rack')"}
    within: 3s
