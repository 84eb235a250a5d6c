title: The job's resources per node replace the runtime's one by one, in the training container only
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/util/trainingruntime/trainingruntime.go
dialects: [trainjob]
exactJob: true
parameters: [{policy: {numNodes: 1}}, {policy: null}]
job:
  roles:
    worker:
      container:
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi, example.com/nic: "1"}}
      pod:
        containers: [{name: shipper, resources: {requests: {cpu: 5m}}}]
        schedulingGates: [{name: example.com/hold}]
  fields:
    trainjob:
      runtime:spec.mlPolicy: ${policy}
      spec.trainer.resourcesPerNode: {requests: {cpu: 250m}, limits: {memory: 1Gi, nvidia.com/gpu: "2"}}
steps:
  - eventually:
      pod: worker
      where: >-
        pod.spec.containers.exists(c, c.name == 'node' && c.resources.requests.?cpu.orValue('') == '250m'
        && c.resources.requests.?memory.orValue('') == '64Mi'
        && c.resources.limits == {'memory': '1Gi', 'example.com/nic': '1', 'nvidia.com/gpu': '2'})
        && pod.spec.containers.exists(c, c.name == 'shipper' && c.resources == {'requests': {'cpu': '5m'}})
