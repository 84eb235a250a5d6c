title: Deleting a job with the Orphan policy leaves its pods running
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#orphaned-dependents
needs: [pods-outlive-the-job]
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - delete: {job: main, propagation: Orphan}
  - eventually: {job: Deleted}
  - always: {pod: leader, phase: Running}
    for: 3s
