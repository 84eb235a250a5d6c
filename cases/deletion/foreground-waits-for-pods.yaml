title: A job deleted in the foreground stays until its pods are gone, and makes no new ones
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#foreground-deletion
job:
  roles:
    leader: {onTerm: ignore, gracePeriod: 8}
steps:
  - given: {pod: all, phase: Running}
  - delete: {job: main, propagation: Foreground}
  - never: {job: Deleted}
    for: 3s
  - eventually: {job: Deleted, pod: leader, phase: Gone, created: 1}
    within: 16s
  - never: {pod: leader, created: {min: 2}}
    for: 1s
