title: A finished job that has no pod left running keeps no PodGroup that could reserve quota again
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
  - eventually: {object: PodGroup, where: "has(object.spec.minMember) && object.spec.minMember > 0", count: 0}
    within: 6s
