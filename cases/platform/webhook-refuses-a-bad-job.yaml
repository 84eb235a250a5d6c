title: The operator's webhook refuses a job that its schema allows, and a good job runs to its end
level: core
basis: https://github.com/kubernetes-sigs/ai-conformance/pull/64
dialects: [tfjob, pytorchjob, xgboostjob, paddlejob, jaxjob, jobset, trainjob, volcano-job]  # those that have a webhook
job:
  roles:
    leader: {script: 0}
steps:
  - submit:
      as: bad
      job:
        name: bad
        roles:
          leader: {}
        fields:
          tfjob: {"spec.tfReplicaSpecs.Chief.template.spec.containers[0].name": other}
          pytorchjob: {"spec.pytorchReplicaSpecs.Master.template.spec.containers[0].name": other}
          xgboostjob: {"spec.xgbReplicaSpecs.Master.template.spec.containers[0].name": other}
          paddlejob: {"spec.paddleReplicaSpecs.Master.template.spec.containers[0].name": other}
          jaxjob: {"spec.jaxReplicaSpecs.Worker.template.spec.containers[0].name": other}
          jobset: {spec.successPolicy: {operator: All, targetReplicatedJobs: [absent]}}
          trainjob: {spec.runtimeRef.name: absent}
          volcano-job: {spec.minAvailable: 5}
    expect: rejected
  - eventually: {of: bad, refusedBy: webhook}
    within: 1s
  - submit: main
  - eventually: {job: Succeeded}
    within: 30s
