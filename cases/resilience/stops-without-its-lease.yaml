title: An operator whose Lease is taken stops acting on jobs, and the next leader finishes them
level: extended
basis: https://github.com/kubernetes/client-go/blob/v0.35.1/tools/leaderelection/leaderelection.go
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - operator: takeLease
  - exit: {pod: leader, code: 0}
  - always: {job: Unfinished}
    for: 4s
  - operator: start
  - eventually: {job: Succeeded}
