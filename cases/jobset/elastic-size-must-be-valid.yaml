title: A new size is refused if it is zero, or if parallelism and completions differ
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/463-ElasticJobsets/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {replicas: 2}
steps:
  - given: {job: Suspended}
  - patch: {fields: {jobset: {"spec.replicatedJobs[0].template.spec.parallelism": 0, "spec.replicatedJobs[0].template.spec.completions": 0}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: parallelism}
  - patch: {fields: {jobset: {"spec.replicatedJobs[0].template.spec.parallelism": 3, "spec.replicatedJobs[0].template.spec.completions": 2}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: equal}
  - patch: {fields: {jobset: {"spec.replicatedJobs[0].template.spec.parallelism": 2, "spec.replicatedJobs[0].template.spec.completions": 3}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: equal}
