title: A node selector or a scheduling gate that was removed during a suspension is not on the pods afterwards
level: extended
basis: https://github.com/kubernetes-sigs/jobset/pull/1294
reproduces: [https://github.com/kubernetes-sigs/jobset/pull/1294]
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {pod: {"${field}": "${value}"}}
parameters:
  - {field: nodeSelector, value: {kubernetes.io/os: linux}}
  - {field: schedulingGates, value: [{name: example.com/gate}]}
steps:
  - given: {job: Suspended, object: Job}
  - patch: {fields: {jobset: {"spec.replicatedJobs[0].template.spec.template.spec.${field}": null}}}
  - resume: main
  - given: {pod: worker, created: 1}
  - always: {pod: worker, where: "!has(pod.spec.${field})"}
    for: 1s
