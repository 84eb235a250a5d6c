title: A variable changed while a job is suspended reaches its pods, or the change is refused
level: advisory
basis: https://github.com/kubeflow/mpi-operator/issues/687
reproduces: [https://github.com/kubeflow/mpi-operator/issues/687]
job:
  policy: {suspend: true}
  roles:
    leader: {env: {EPOCHS: "1"}}
steps:
  - given: {job: Suspended}
  - patch: {roles: {leader: {env: {EPOCHS: "9"}}}}
  - resume: main
  - given: {pod: leader}
  - always:
      anyOf: [{pod: leader, env: {EPOCHS: "9"}}, {patch: rejected}]
    for: 1s
