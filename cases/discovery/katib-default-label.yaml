title: The leader has the label that Katib looks for when it is given none
level: advisory
basis: https://github.com/kubeflow/katib/blob/33c8ff4e5/pkg/apis/controller/experiments/v1beta1/constants.go#L47
dialects: [tfjob, pytorchjob, xgboostjob, mpijob-v1, mpijob-v2beta1]
job:
  roles:
    leader: {}
steps:
  - given: {pod: leader}
  - always: {pod: leader, labels: {training.kubeflow.org/job-role: master}}
    for: 1s
