title: A JobSet is refused if a name made from it would be invalid or too long, and accepted if it just fits
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/webhooks/jobset_webhook.go
dialects: [jobset]
exactJob: true
job: &job
  policy: {suspend: true}
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  # A pod is named NAME-worker-0-9-abcde, and a Job NAME-worker-9, in at most 63 characters.
  - submit:
      as: long-pod
      job: {name: no-pod-in-46-characters-xxxxxxxxxxxxxxxxxxxxxx, roles: {worker: {replicas: 11}}}
    expect: rejected
  - submit:
      as: long-job
      job: {name: no-job-in-54-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, roles: {worker: {}}, fields: {jobset: {"spec.replicatedJobs[0].template.spec.completionMode": NonIndexed, "spec.replicatedJobs[0].replicas": 11}}}
    expect: rejected
  - submit:
      as: group
      job: {<<: *job, name: group, fields: {jobset: {"spec.replicatedJobs[1].groupName": Capital}}}
    expect: rejected
  - submit:
      as: long-group
      job: {<<: *job, name: long-group, fields: {jobset: {"spec.replicatedJobs[1].groupName": group-in-64-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
    expect: rejected
  - submit:
      as: subdomain
      job: {<<: *job, name: subdomain, fields: {jobset: {spec.network.subdomain: two.labels}}}
    expect: rejected
  - submit:
      as: digit-subdomain
      job: {<<: *job, name: digit-subdomain, fields: {jobset: {spec.network.subdomain: 1st}}}
    expect: rejected
  - submit:
      as: long-subdomain
      job: {<<: *job, name: long-subdomain, fields: {jobset: {spec.network.subdomain: domain-in-64-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
    expect: rejected
  - submit:
      as: long-coordinator
      job: {<<: *job, name: long-coordinator, fields: {jobset: {spec.coordinator.replicatedJob: leader, spec.network.subdomain: domain-in-55-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
    expect: rejected
  - submit:
      as: manager
      job: {<<: *job, name: manager, fields: {jobset: {spec.managedBy: no-domain}}}
    expect: rejected
  - submit:
      as: long-manager
      job: {<<: *job, name: long-manager, fields: {jobset: {spec.managedBy: example.com/mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm}}}
    expect: rejected
  - submit:
      as: pod-fits
      job:
        name: pod-in-46-characters-xxxxxxxxxxxxxxxxxxxxxxxxx
        policy: {suspend: true}
        roles: {worker: {replicas: 10}}
  - eventually: {of: pod-fits, not: {job: Rejected}}
  - submit:
      as: job-fits
      job:
        name: job-in-54-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
        policy: {managedBy: example.com/mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm}
        roles: {worker: {}}
        fields:
          jobset:
            spec.replicatedJobs[0]: {replicas: 10, groupName: group-in-63-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
            spec.replicatedJobs[0].template.spec.completionMode: NonIndexed
            spec.network.subdomain: domain-in-63-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - eventually: {of: job-fits, not: {job: Rejected}}
