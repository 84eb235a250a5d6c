title: A Flux job's pods install Flux after their own init containers, and run the job's command through its entrypoint
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2841-flux-hpc/README.md#proposal
dialects: [trainjob]
exactJob: true
parameters:
  - {trainer: {command: [lmp], args: [-in, melt]}, wrapped: lmp -in melt}
  - {trainer: {}, wrapped: simulate --fast}
job:
  roles:
    worker:
      container: {command: [simulate, --fast]}
      pod: {initContainers: [{name: download}], schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.flux: {}
      spec.trainer: ${trainer}
steps:
  - eventually:
      pod: worker
      where: >-
        pod.spec.initContainers.map(c, c.name) == ['download', 'flux-installer']
        && pod.spec.initContainers[1].image == 'ghcr.io/converged-computing/flux-view-ubuntu:tag-jammy'
        && '/etc/flux-config/init.sh' in pod.spec.initContainers[1].?command.orValue([])
        && sets.contains(pod.spec.initContainers[1].?volumeMounts.orValue([]).map(m, m.mountPath), ['/mnt/flux', '/etc/flux-config'])
        && pod.spec.containers[0].command.join(' ').endsWith('/etc/flux-config/entrypoint.sh ${wrapped}')
        && !has(pod.spec.containers[0].args)
        && sets.contains(pod.spec.containers[0].volumeMounts.map(m, m.mountPath), ['/mnt/flux', '/opt/software', '/etc/flux-config', '/dev/shm'])
        && pod.spec.volumes.exists(v, v.?emptyDir.?medium.orValue('') == 'Memory')
        && pod.spec.volumes.exists(v, configMaps.exists(c, c.metadata.name == v.?configMap.?name.orValue('')
        && 'init.sh' in c.data && 'entrypoint.sh' in c.data))
