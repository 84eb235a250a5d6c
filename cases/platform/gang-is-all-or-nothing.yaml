title: Of a job with room for one of its two workers none is placed, though one alone is
level: core
basis: https://github.com/kubernetes-sigs/ai-conformance/pull/54
with: gang
job:
  roles:
    # All nodes have the same value of this key, so there is room for one such pod, however large the cluster.
    worker: &worker
      replicas: 2
      labels: {seat: only}
      container: {resources: {requests: {cpu: 10m}}}  # Volcano takes a pod that requests nothing for placed
      pod:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/os, labelSelector: {matchLabels: {seat: only}}}
steps:
  - given: {pod: worker}
  - never: {pod: worker, where: "has(pod.spec.nodeName)"}
    for: 10s
  - delete: {job: main}
  - given: {pod: all, phase: Gone}
  - submit: {as: single, job: {name: single, roles: {worker: {<<: *worker, replicas: 1}}}}
  - eventually: {of: single, pod: all, phase: Running}
    within: 30s
