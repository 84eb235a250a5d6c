title: An MPI launcher with a GPU is listed as a host; a worker with no command idles, and is discovered only once it runs
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/mpi/mpijob_controller.go
dialects: [mpijob-v1]
exactJob: true
job:
  name: gpu
  roles:
    leader:
      container: {resources: {limits: {nvidia.com/gpu: "1"}}}
    worker:
      container: {command: null, args: null}
      pod: {schedulerName: nobody}  # so that it stays Pending
  fields:
    mpijob-v1: {spec.slotsPerWorker: 2}
steps:
  - given: {pod: all}
  - eventually: {pod: leader, where: "!('NVIDIA_VISIBLE_DEVICES' in env)"}
  - eventually: {pod: worker, where: "has(pod.spec.containers[0].command) && pod.spec.containers[0].command[0] == 'sleep'"}
  - eventually: {cel: "configMaps.exists(c, c.data.hostfile == 'gpu-launcher slots=2\\ngpu-worker-0 slots=2\\n')"}
  - always:
      cel: >-
        configMaps.all(c, split(c.data['discover_hosts.sh'], '\n').filter(l, l.startsWith('echo')) == ['echo gpu-launcher:2'])
    for: 1s
