title: A job has one PodGroup, whose minimum is the number of its pods
level: core
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
with: gang
needs: [starts-together]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - eventually: {object: PodGroup, count: 1}
  - eventually: {object: PodGroup, where: "object.spec.minMember == size(pods)"}
