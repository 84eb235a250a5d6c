title: A job that succeeds or fails gives its quota to the next in the queue
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go
parameters: [{code: 0}, {code: 1}]
with: kueue
job:
  roles:
    leader: {}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - submit: {as: next, job: {name: next, roles: {leader: {}}}}
  - given: {of: next, job: Suspended, pod: all, created: 0}
  - exit: {pod: leader, code: "${code}"}
  - eventually: {object: Workload, where: "has(object.status) && object.status.conditions.exists(c, c.type == 'Finished' && c.status == 'True')"}
    within: 30s
  - eventually: {of: next, pod: all, phase: Running}
    within: 30s
