# A driver and two slices of trainers, under names of their own, which start once a download has ended.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pretrain
  annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: example.org/pool}
spec:
  failurePolicy: {maxRestarts: 5}
  volumeClaimPolicies:
    - templates:
        - metadata: {name: data}
          spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Ti}}}
  replicatedJobs:
    - name: download
      template:
        spec:
          template:
            spec:
              containers: [{name: fetch, image: example.org/fetch:1, volumeMounts: [{name: data, mountPath: /data}]}]
    - name: main-driver
      dependsOn: [{name: download, status: Complete}]
      template:
        spec:
          template:
            spec:
              containers: [{name: drive, image: example.org/drive:1}]
    - name: slices
      dependsOn: [{name: download, status: Complete}]
      replicas: 2
      template:
        spec:
          parallelism: 4
          completions: 4
          backoffLimit: 0
          template:
            spec:
              nodeSelector: {example.org/topology: 2x4}
              containers:
                - name: train
                  image: example.org/train:1
                  resources: {limits: {example.org/tpu: 4}}
                  volumeMounts: [{name: data, mountPath: /data}]
