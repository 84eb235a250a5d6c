title: The refusal of a name says which name does not fit, a generated one included
level: extended
basis: https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md
dialects: [jobset]
exactJob: true
job: &job
  policy: {suspend: true}
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - submit:
      as: long-pod
      job: {name: in-46-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxx, roles: {worker: {replicas: 11}}}
    expect: rejected
  - eventually: {of: long-pod, job: Rejected, refusal: pod names}
  - submit:
      as: long-job
      job: {name: in-55-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, roles: {worker: {replicas: null}}}
    expect: rejected
  - eventually: {of: long-job, job: Rejected, refusal: job names}
  - submit:
      as: generated
      job: {name: in-50-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, generateName: true, roles: {worker: {replicas: null}}}
    expect: rejected
  - eventually: {of: generated, job: Rejected, refusal: job names}
  - submit:
      as: dotted
      job: {name: llama.3, roles: {worker: {}}}
    expect: rejected
  - eventually: {of: dotted, job: Rejected, refusal: DNS-1035}
  - submit:
      as: capital
      job: {<<: *job, name: capital, fields: {jobset: {"spec.replicatedJobs[1].name": Capital}}}
    expect: rejected
  - eventually: {of: capital, job: Rejected, refusal: Capital}
  - submit:
      as: group
      job: {<<: *job, name: group, fields: {jobset: {"spec.replicatedJobs[1].groupName": a_b}}}
    expect: rejected
  - eventually: {of: group, job: Rejected, refusal: groupName}
  - submit:
      as: domain
      job: {<<: *job, name: domain, fields: {jobset: {spec.network.subdomain: in-64-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
    expect: rejected
  - eventually: {of: domain, job: Rejected, refusal: subdomain}
  - submit:
      as: address
      job: {<<: *job, name: address, fields: {jobset: {spec.coordinator.replicatedJob: leader, spec.network.subdomain: in-45-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
    expect: rejected
  - eventually: {of: address, job: Rejected, refusal: coordinator}
  - submit:
      as: manager
      job: {<<: *job, name: manager, fields: {jobset: {spec.managedBy: no-domain}}}
    expect: rejected
  - eventually: {of: manager, job: Rejected, refusal: managedBy}
  # The coordinator's address, address-leader-0-0.SUBDOMAIN, is a label's value.
  - submit:
      as: fits
      job: {<<: *job, name: address, fields: {jobset: {spec.coordinator.replicatedJob: leader, spec.network.subdomain: in-44-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
  - eventually: {of: fits, job: Suspended, object: Job, count: 2}
