# An autoscaling cluster with two groups of workers, one of them of several hosts, and KubeRay's own submitter.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: finetune
spec:
  entrypoint: python /code/finetune.py
  submissionMode: HTTPMode
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  backoffLimit: 3
  runtimeEnvYAML: |
    pip: [transformers]
  rayClusterSpec:
    rayVersion: 2.46.0
    enableInTreeAutoscaling: true
    headGroupSpec:
      serviceType: LoadBalancer
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
            - name: ray-head
              image: example.org/ray:1
              ports: [{name: gcs-server, containerPort: 6379}, {name: dashboard, containerPort: 8265}]
              volumeMounts: [{name: code, mountPath: /code}]
          volumes: [{name: code, configMap: {name: code}}]
    workerGroupSpecs:
      - groupName: loaders
        replicas: 1
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers: [{name: ray-worker, image: example.org/ray:1}]
      - groupName: slices
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        numOfHosts: 4
        rayStartParams: {}
        template:
          spec:
            nodeSelector: {example.org/pool: accelerators}
            containers: [{name: ray-worker, image: example.org/ray:1, resources: {limits: {nvidia.com/gpu: 8}}}]
