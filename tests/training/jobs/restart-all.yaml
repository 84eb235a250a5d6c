apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: restart-all}
spec:
  failurePolicy: {maxRestarts: 3}
  replicatedJobs:
    - name: workers
      template:
        spec:
          parallelism: 2
          completions: 2
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers: [{name: train, image: example.org/train:1}]
