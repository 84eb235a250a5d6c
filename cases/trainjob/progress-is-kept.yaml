title: The progress that was reported for a job stays in its status when the job ends
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2779-trainjob-progress/README.md
dialects: [trainjob]
exactJob: true
job:
  name: train
  roles:
    worker: {}
steps:
  - given: {pod: worker, phase: Running}
  - patch:
      object: TrainJob
      name: train
      merge:
        status:
          trainerStatus:
            progressPercentage: 100
            estimatedRemainingSeconds: 0
            metrics: [{name: loss, value: "0.25"}]
            lastUpdatedTime: "2026-01-01T00:00:00Z"
  - settle: main
  - exit: {pod: worker, code: 0}
  - eventually:
      job: Succeeded
      cel: >-
        has(job.status.trainerStatus) && job.status.trainerStatus == {'progressPercentage': 100, 'estimatedRemainingSeconds': 0,
        'metrics': [{'name': 'loss', 'value': '0.25'}], 'lastUpdatedTime': '2026-01-01T00:00:00Z'}
