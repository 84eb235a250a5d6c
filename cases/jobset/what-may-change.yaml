title: Only where its pods go may change in a JobSet, and only while it is suspended or being suspended
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/webhooks/jobset_webhook.go
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
  policy: {maxRestarts: 1}
steps:
  - given: {pod: all, phase: Running}
  - patch: {roles: {worker: {labels: {queue: admitted}}}}
    expect: rejected
  - patch: {roles: {worker: {annotations: {queue: admitted}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {nodeSelector: {kubernetes.io/os: linux}}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {tolerations: [{key: reserved, operator: Exists}]}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {schedulingGates: [{name: example.com/gate}]}}}}
    expect: rejected
  - patch: {policy: {maxRestarts: 2}}
    expect: rejected
  - patch: {policy: {managedBy: example.com/other}}
    expect: rejected
  - patch: {fields: {jobset: {spec.network.subdomain: other}}}
    expect: rejected
  - patch: {fields: {jobset: {spec.successPolicy.operator: Any}}}
    expect: rejected
  - patch: {fields: {jobset: {spec.startupPolicy.startupPolicyOrder: InOrder}}}
    expect: rejected
  - patch: {policy: {suspend: true}, roles: {worker: {labels: {queue: evicted}}}}
  - eventually: {job: Suspended}
  - patch: {roles: {worker: {env: {EPOCHS: "9"}}}}
    expect: rejected
  - patch: {fields: {jobset: {"spec.replicatedJobs[name=worker].replicas": 2}}}
    expect: rejected
  - patch: {fields: {jobset: {"spec.replicatedJobs[name=leader]": null}}}
    expect: rejected
  - patch: {roles: {leader: {pod: {schedulerName: elsewhere}}}}
    expect: rejected
  - patch: {policy: {managedBy: example.com/other}}
    expect: rejected
