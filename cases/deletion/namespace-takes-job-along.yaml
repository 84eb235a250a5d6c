title: Deleting a running job's namespace removes the job and its pods, and nothing holds them back
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/tasks/administer-cluster/namespaces.md#deleting-a-namespace
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - delete: {namespace: main}
  - eventually: {job: Deleted, pod: all, phase: Gone}
