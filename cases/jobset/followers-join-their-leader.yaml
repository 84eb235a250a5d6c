title: Under exclusive placement a Job's other pods are sent to the domain of its first, and stay there
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L42
dialects: [jobset]
exactJob: true
job:
  roles:
    worker:
      replicas: 2
      pod: {priorityClassName: apart, nodeSelector: {kubernetes.io/os: linux}}
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: kubernetes.io/hostname
steps:
  # Placement is exclusive within a priority, so at this one no other case's pod is in the way.
  - apply:
      apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: apart}
      value: 3
      preemptionPolicy: Never
  - submit: main
  - eventually:
      pod: worker-1
      phase: Running
      labels: {jobset.sigs.k8s.io/priority: "3"}
      where: >-
        !has(pod.spec.affinity) && has(pod.spec.nodeSelector) && size(pod.spec.nodeSelector) == 2
        && pods.all(p, p.spec.nodeName == pod.spec.nodeName)
    within: 30s  # a Job retries a refused pod with a growing pause
  - patch: {object: Pod, merge: {metadata: {labels: {touched: "yes"}}}}
  - always: {pod: worker, phase: Running, created: 2}
    for: 2s
