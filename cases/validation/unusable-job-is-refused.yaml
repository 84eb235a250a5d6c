title: A job with a dot in its name, no image, or no container of the framework's name is refused; so is adding a container with no image
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/webhooks/pytorch/pytorchjob_webhook.go
dialects: [tfjob, pytorchjob, xgboostjob, paddlejob, jaxjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - submit: {as: misnamed, job: {name: misnamed, roles: {worker: {container: {name: trainer}}}}}
    expect: rejected
  - submit:
      as: imageless
      job:
        name: imageless
        roles:
          worker: {pod: {containers: [{name: shipper, image: ""}]}}
    expect: rejected
  - submit: {as: dotted, job: {name: run.one, roles: {worker: {}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {containers: [{name: shipper, image: ""}]}}}}
    expect: rejected
