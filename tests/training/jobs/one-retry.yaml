apiVersion: batch/v1
kind: Job
metadata: {name: one-retry}
spec:
  completionMode: Indexed
  parallelism: 2
  completions: 2
  backoffLimit: 1
  template:
    spec:
      restartPolicy: Never
      subdomain: one-retry
      containers: [{name: train, image: example.org/train:1}]
