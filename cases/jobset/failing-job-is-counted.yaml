title: A Job that is bound to fail, and waits for its pods to stop, is still in one of the counts
level: advisory
basis: https://github.com/kubernetes-sigs/jobset/issues/979
reproduces: [https://github.com/kubernetes-sigs/jobset/issues/979]
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {replicas: 2, onTerm: ignore, gracePeriod: 20}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-0, code: 1}
  - given:
      pod: worker-1
      phase: Terminating
      cel: children.all(c, !has(c.status.active) && c.status.ready == 0)
  - settle: main
  - always: {cel: "job.status.replicatedJobsStatus.all(s, s.exists(k, type(s[k]) != string && s[k] == 1))"}
    for: 1s
