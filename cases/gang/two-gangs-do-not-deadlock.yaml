title: Of two jobs that wait for the same room, one gets all its pods and the other holds none
level: core
basis: https://github.com/kubernetes-sigs/ai-conformance/pull/54
with: gang
nodes: {slots: 4}
job:
  roles:
    worker: {replicas: 3}
steps:
  - submit: {as: first, job: {name: first, roles: {worker: {replicas: 4}}}}
  - given: {of: first, pod: all, phase: Running}
  - submit: main
  - submit: {as: rival, job: {name: rival, roles: {worker: {replicas: 3}}}}
  - settle: rival  # for both to be waiting
  - delete: {job: first}
  - eventually: &one
      anyOf:
        - {pod: all, phase: Running, not: {of: rival, pod: all, where: "has(pod.spec.nodeName)"}}
        - {of: rival, pod: all, phase: Running, not: {of: main, pod: all, where: "has(pod.spec.nodeName)"}}
    within: 40s
  - always: *one
    for: 3s
