title: A TFJob of one replica gets no TF_CONFIG, and one of two does, whatever its second role is
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go#L109
dialects: [tfjob]
exactJob: true
job:
  roles:
    worker: {}
steps:
  - submit: {as: evaluated, job: {name: evaluated, roles: {worker: {}, Evaluator: {}}}}
  - submit: {as: served, job: {name: served, roles: {worker: {}, PS: {}}}}
  - submit: {as: led, job: {name: led, roles: {worker: {}, Master: {}}}}
  - given: {pod: all}
  - eventually: {pod: all, where: "!('TF_CONFIG' in env)"}
  - eventually:
      allOf:
        - {of: evaluated, pod: all, where: "'TF_CONFIG' in env"}
        - {of: served, pod: all, where: "'TF_CONFIG' in env"}
        - {of: led, pod: all, where: "'TF_CONFIG' in env"}
