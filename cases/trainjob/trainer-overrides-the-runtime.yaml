title: The job's image, command, arguments and variables replace the runtime's, in the training container only
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#the-trainer-api
dialects: [trainjob]
exactJob: true
parameters:
  - {policy: {}}
  - {policy: {torch: {}}}
  - {policy: {jax: {}}}
  - {policy: {xgboost: {}}}
job:
  roles:
    worker:
      env: {KEPT: runtime, BOTH: runtime}
      container: {args: [--old]}
      pod:
        containers: [{name: shipper, image: example.invalid/shipper:1, command: [ship]}]
        schedulingGates: [{name: example.com/hold}]
  fields:
    trainjob:
      runtime:spec.mlPolicy: ${policy}
      spec.trainer:
        image: example.invalid/mine:2
        command: [python, train.py]
        args: [--epochs, "3", "two words"]
        env: [{name: BOTH, value: job}, {name: ADDED, value: job}, {name: EMPTY, value: ""}]
steps:
  - eventually:
      pod: worker
      env: {KEPT: runtime, BOTH: job, ADDED: job, EMPTY: ""}
      where: >-
        pod.spec.containers.exists(c, c.name == 'node' && c.image == 'example.invalid/mine:2'
        && c.command == ['python', 'train.py'] && c.args == ['--epochs', '3', 'two words']
        && c.env.filter(e, e.name == 'BOTH').size() == 1)
        && pod.spec.containers.exists(c, c.name == 'shipper' && c.image == 'example.invalid/shipper:1'
        && c.command == ['ship'] && !has(c.args) && c.?env.orValue([]).all(e, e.name == 'JOB_COMPLETION_INDEX'))
