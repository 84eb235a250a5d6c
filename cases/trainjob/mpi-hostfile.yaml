title: The hostfile lists each node once, and the launcher takes the place of one if it runs as a node
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#mpi-runtime
dialects: [trainjob]
exactJob: true
parameters:
  - {asNode: false, nodes: 2, copies: 1, domain: null, hosts: "node-0-0.mpi node-0-1.mpi"}
  - {asNode: true, nodes: 3, copies: 1, domain: null, hosts: "launcher-0-0.mpi node-0-0.mpi node-0-1.mpi"}
  - {asNode: true, nodes: 2, copies: 1, domain: peers, hosts: "launcher-0-0.peers node-0-0.peers"}
  - {asNode: false, nodes: 1, copies: 2, domain: null, hosts: "node-0-0.mpi node-1-0.mpi"}
job:
  name: mpi
  roles:
    worker: {pod: &held {schedulingGates: [{name: example.com/hold}]}}
    launcher: {pod: *held}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.template.spec.replicatedJobs[name=node].replicas: ${copies}
      runtime:spec.template.spec.network.subdomain: ${domain}
      runtime:spec.mlPolicy.mpi.runLauncherAsNode: ${asNode}
      spec.trainer.numNodes: ${nodes}
steps:
  - eventually:
      object: ConfigMap
      where: >-
        'hostfile' in object.data && cel.bind(hosts, split('${hosts}', ' ').map(host, 'mpi-' + host),
        split(object.data.hostfile.trim(), '\n').sort() == hosts.map(host, host + ' slots=1')
        && sets.contains(pods.map(p, p.spec.hostname + '.' + p.spec.subdomain), hosts)
        && pods.size() == ${nodes} * ${copies} + ('${hosts}'.contains('launcher') ? 0 : 1))
