title: A replicated Job may depend on five others, and no more
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L353
dialects: [jobset]
exactJob: true
job: &job
  policy: {suspend: true}
  roles: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}, last: {}}
  fields:
    jobset:
      spec.replicatedJobs[name=last].dependsOn:
        - &a {name: a, status: Ready}
        - &b {name: b, status: Complete}
        - &c {name: c, status: Ready}
        - &d {name: d, status: Complete}
        - &e {name: e, status: Ready}
steps:
  - eventually: {not: {job: Rejected}}
  - submit:
      as: six
      job: {<<: *job, name: six, fields: {jobset: {"spec.replicatedJobs[name=last].dependsOn": [*a, *b, *c, *d, *e, {name: f, status: Ready}]}}}
    expect: rejected
  - eventually: {of: six, job: Rejected, refusal: dependsOn}
