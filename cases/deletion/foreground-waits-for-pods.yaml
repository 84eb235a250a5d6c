title: A job deleted in the foreground stays until its pods are gone, and makes no new ones
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#foreground-deletion
job:
  roles:
    leader: {onTerm: ignore, gracePeriod: 6}
steps:
  - given: {pod: all, phase: Running}
  - delete: {job: main, propagation: Foreground}
  - eventually: {job: Deleted, pod: leader, phase: Gone, created: 1}
    within: 16s
    notBefore: 4s
  - never: {pod: leader, created: {min: 2}}
    for: 1s
