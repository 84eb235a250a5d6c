title: Each of many jobs runs once, and is deleted after its TTL, with its pods
level: core
basis: https://kubernetes.io/docs/concepts/workloads/controllers/ttlafterfinished/
parameters: [{jobs: 500}]
job:
  policy: {ttlSecondsAfterFinished: 5}
  roles:
    leader: {script: 0}
steps:
  - submit: {copies: "${jobs}"}
  - eventually: {was: Succeeded, pod: leader, created: 1}
  - eventually: {job: Deleted, pod: all, phase: Gone}
    within: 15s
    measure: expired
  - eventually: {quiet: 3s}
