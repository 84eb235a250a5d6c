title: A pod that a suspension stops does not fail the job, whatever code it exits with
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
job:
  roles:
    leader: {restartPolicy: ExitCode, onTerm: 1}  # as torchrun does on SIGTERM
steps:
  - given: {pod: all, phase: Running}
  - suspend: main
  - given: {pod: leader, phase: Gone}
  - never: {job: Failed}
    for: 3s
