title: An invalid JobSet or change is refused as invalid, which a client can tell from a lack of rights
level: extended
basis: https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - submit:
      as: field
      job: {name: field, roles: {worker: {}}, fields: {jobset: {spec.network.subdomain: two.labels}}}
  - eventually: {of: field, job: Rejected, refusalCode: 422}
  - submit:
      as: reference
      job: {name: reference, roles: {worker: {}}, fields: {jobset: {spec.coordinator.replicatedJob: nobody}}}
  - eventually: {of: reference, job: Rejected, refusalCode: 422}
  - patch: {roles: {worker: {env: {EPOCHS: "9"}}}}
    expect: rejected
  - eventually: {patch: rejected, refusalCode: 422}
