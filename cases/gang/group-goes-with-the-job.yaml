title: A job's PodGroup is deleted with it
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/architecture/garbage-collection.md
with: gang
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - eventually: {object: PodGroup}
  - delete: {job: main}
  - eventually: {object: PodGroup, count: 0}
