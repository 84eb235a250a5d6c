title: A new job with the name of a deleted one starts afresh
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#owners-dependents
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed}
  - delete: {job: main}
  - given: {job: Deleted, pod: all, phase: Gone}
  - submit: {as: again}
  - eventually: {of: again, job: Unfinished, pod: leader, phase: Running}
    within: 15s
  - never: {of: again, job: Finished}
    for: 2s
