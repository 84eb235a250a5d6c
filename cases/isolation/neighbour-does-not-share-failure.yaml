title: A job's failure does not spread to another in the same namespace whose name starts the same
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#owners-dependents
job:
  name: train
  roles:
    leader: {}
steps:
  - submit:
      as: neighbour
      job:
        name: train-two
        roles:
          leader: {}
  - given: {pod: leader, phase: Running}
  - eventually: {of: neighbour, pod: leader, phase: Running}
  - exit: {of: neighbour, pod: leader, code: 1}
  - touch: main
  - always: {job: Unfinished, pod: leader, phase: Running}
    for: 4s
