title: What the job does not say of the training container stays as the runtime has it
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#the-trainer-api
dialects: [trainjob]
exactJob: true
parameters:
  - {trainer: {args: [--mine]}, command: serve, argument: --mine}
  - {trainer: {command: [mine]}, command: mine, argument: --port}
job:
  roles:
    worker:
      container: {image: example.invalid/theirs:1, command: [serve], args: [--port], resources: {requests: {cpu: 10m}}}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.torch: {}
      spec.trainer: ${trainer}
steps:
  - eventually:
      pod: worker
      where: >-
        pod.spec.containers.all(c, c.image == 'example.invalid/theirs:1' && c.?command.orValue([]) == ['${command}']
        && c.?args.orValue([]) == ['${argument}'] && c.resources.?requests.orValue({}) == {'cpu': '10m'})
