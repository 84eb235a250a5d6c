title: Deleting a job removes its Services
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md#owners-dependents
needs: [service-per-replica]
job:
  roles:
    leader: {}
steps:
  - eventually: {object: Service}
  - delete: {job: main}
  - eventually: {object: Service, count: 0}
