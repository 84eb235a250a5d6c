title: A large job gets each rank once, costs no writes while it runs, and takes its pods along when it is deleted
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#completion-mode
parameters: [{pods: 100}, {pods: 1000}]
job:
  roles:
    worker: {replicas: "${pods}"}
  fields:
    trainjob: {"runtime:spec.mlPolicy.torch": {}}
steps:
  - eventually: {pod: worker, created: "${pods}"}
    measure: created
  - eventually: {pod: worker, phase: Running, created: "${pods}"}
    measure: running
  # Each API tells a pod its rank and the size of the world in its own way.
  - eventually:
      anyOf:
        - allOf:
            - cel: job.kind in ['Job', 'JobSet', 'TrainJob']
            - pod: worker
              where: >-
                pod.metadata.annotations['batch.kubernetes.io/job-completion-index'] == string(index)
                && 'JOB_COMPLETION_INDEX' in env && (!('PET_NODE_RANK' in env) || env.PET_NNODES == '${pods}')
            - cel: "([job] + children).exists(each, each.kind == 'Job' && each.spec.completions == ${pods})"
        - allOf:
            - cel: job.kind == 'PyTorchJob'
            - {pod: worker, env: {PET_NNODES: "${pods}"}, where: "pod.metadata.name.endsWith('-worker-' + string(index))"}
        - cel: >-
            job.kind == 'MPIJob' && configMaps.exists(c, 'hostfile' in c.data && cel.bind(
              hosts, c.data.hostfile.trim().split('\n'),
              size(hosts) == ${pods} && lists.range(${pods}).all(i, hosts[i].matches('-worker-' + string(i) + '[. ]'))))
        - cel: "!(job.kind in ['Job', 'JobSet', 'TrainJob', 'PyTorchJob', 'MPIJob'])"
  - eventually: {quiet: 3s}
    measure: at_rest
  - settle: main  # an operator with a backlog is quiet too
  - eventually: {quiet: 3s}
  - always: {quiet: 3s, pod: worker, phase: Running, created: "${pods}"}
    for: 10s
  - delete: {job: main}
  - eventually: {job: Deleted, pod: all, phase: Gone}
    measure: cleanup
  - eventually: {quiet: 3s}
