title: Deleting a job removes its pods
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#background-deletion
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - delete: {job: main, propagation: Background}
  - eventually: {job: Deleted, pod: all, phase: Gone}
