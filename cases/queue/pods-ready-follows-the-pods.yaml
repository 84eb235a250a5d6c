title: Under waitForPodsReady, a job counts as ready when all its workers are, and not before
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md#configuring-waitforpodsready
with: pods-ready-timeout
job:
  roles:
    worker: {replicas: 2, pod: {initContainers: [{name: download}]}}
steps:
  - queue: {fits: 1}
  - submit: main
  - exit: {pod: worker-0, container: download, code: 0}
  - given: {pod: worker-0, phase: Running}
  - never: {object: Workload, where: "has(object.status) && object.status.conditions.exists(c, c.type == 'PodsReady' && c.status == 'True')"}
    for: 10s   # Kueue may take seconds to look
  - exit: {pod: worker-1, container: download, code: 0}
  - given: {pod: all, phase: Running}
  - eventually: {object: Workload, where: "has(object.status) && object.status.conditions.exists(c, c.type == 'PodsReady' && c.status == 'True')"}
    within: 30s
