title: With a TTL of 0, a job that runs out of retries says Failed before it is deleted
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/ttlafterfinished.md
job:
  policy: {ttlSecondsAfterFinished: 0, backoffLimit: 0}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 1}
  # Whoever watches the job has no other way to learn how it ended.
  - eventually: {was: Failed}
