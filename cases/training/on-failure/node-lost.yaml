title: Under OnFailure, training survives the loss of rank 0's node
level: advisory
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
instead: >-
  delete a lost node, or give it the taint node.kubernetes.io/out-of-service, as the job waits for the pod there to
  end, either to replace it or to succeed
workload: training
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {heldAt: 15}
    within: 60s
  - node: {pod: rank-0, do: lose}
  - eventually: {training: resumed}
    within: 60s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
