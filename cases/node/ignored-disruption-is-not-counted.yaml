title: With a rule that ignores disruptions, a preemption costs no retry, and a real failure still does
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#pod-failure-policy
dialects: [job, jobset, trainjob]
job:
  policy: {backoffLimit: 0}
  roles:
    leader: {}
  fields:
    job:
      spec.podFailurePolicy.rules: &ignore [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]
    jobset: {"spec.replicatedJobs[name=leader].template.spec.podFailurePolicy.rules": *ignore}
    trainjob: {"runtime:spec.template.spec.replicatedJobs[name=node].template.spec.podFailurePolicy.rules": *ignore}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: leader, by: preemption}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 20s
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed}
