title: The refusal of a pod whose Job's first pod has no node says that it waits for that leader
level: advisory
basis: https://github.com/kubernetes-sigs/jobset/issues/1187
reproduces: [https://github.com/kubernetes-sigs/jobset/issues/1187]
dialects: [jobset]
exactJob: true
job:
  roles:
    worker:
      replicas: 2
      pod:
        schedulingGates: [{name: training-conformance/never}]
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: training-conformance/rack
steps:
  - given: {object: Event, where: "object.reason == 'FailedCreate'"}
    within: 60s  # a controller sends its events late when it is busy
  - eventually: {object: Event, where: "object.reason == 'FailedCreate' && object.message.contains('leader')"}
    within: 3s
