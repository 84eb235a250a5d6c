title: One failed pod among many fails the job
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
needs: [worker-failure-fails-job]
parameters: [{pods: 1000}]
job:
  roles:
    worker: {replicas: "${pods}"}
steps:
  - given: {pod: all, phase: Running}
  - given: {quiet: 3s}
  - settle: main
  - evict: {pod: worker-17, by: deadline}
  - eventually: {job: Failed, pod: worker, created: "${pods}"}
    measure: noticed
  - eventually: {quiet: 3s}
