title: When a job of higher priority preempts it, a job stops all its pods and the other gets its quota
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/preemption.md#reasons-for-preemption
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - apply:
      apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: urgent}
      value: 100
      preemptionPolicy: Never  # only the queue preempts, and only within itself
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - submit:
      as: urgent
      job:
        name: urgent
        roles:
          worker: {replicas: 2, pod: {priorityClassName: urgent}}
        fields:  # Kueue reads the priority of these from the launcher, which the case leaves to the dialect
          mpijob-v2beta1: {spec.mpiReplicaSpecs.Launcher.template.spec.priorityClassName: urgent}
          xgboostjob: {spec.xgbReplicaSpecs.Master.template.spec.priorityClassName: urgent}
  - eventually: {job: Suspended, pod: all, phase: Active, count: 0}
    within: 30s
  - eventually: {of: urgent, pod: all, phase: Running}
    within: 30s
