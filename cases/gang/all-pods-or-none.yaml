title: With room for only some of its pods a job gets none placed, and all once there is room
level: core
basis: https://github.com/kubernetes-sigs/ai-conformance/pull/54
with: gang
nodes: {slots: 3}
job:
  roles:
    worker: {replicas: 2}
steps:
  - submit: {as: first, job: {name: first, roles: {worker: {replicas: 2}}}}
  - given: {of: first, pod: all, phase: Running}
  - submit: main
  - eventually: {object: PodGroup}
    within: 20s
  - never: {pod: all, where: "has(pod.spec.nodeName)"}
    for: 6s
  - delete: {job: first}
  - eventually: {pod: all, phase: Running}
    within: 30s
