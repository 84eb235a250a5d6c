title: A finished job that has no pod left running keeps no PodGroup, which could reserve quota again
level: advisory
basis: https://github.com/kubeflow/trainer/issues/4033
reproduces:
  - https://github.com/kubeflow/trainer/issues/4033
with: gang
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - given: {object: PodGroup}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {object: PodGroup, count: 0}
    within: 6s
