title: A job that is suspended and resumed runs again, with a PodGroup for all its pods
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
with: gang
needs: [starts-together]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - suspend: main
  - given: {pod: all, phase: Gone}
  - settle: main  # a quick resume has a case of its own
  - resume: main
  - eventually: {pod: all, phase: Running}
    within: 20s
  - eventually: {object: PodGroup, where: "object.spec.minMember == size(pods)"}
