title: A JobSet that has ended cannot be resized
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/463-ElasticJobsets/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  roles:
    worker: {script: "${code}"}
parameters: [{code: 0}, {code: 1}]
steps:
  - given: {job: Finished}
  - patch: {fields: {jobset: {"spec.replicatedJobs[0].template.spec.parallelism": 2, "spec.replicatedJobs[0].template.spec.completions": 2}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: terminal}
