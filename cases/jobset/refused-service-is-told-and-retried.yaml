title: A Service that could not be made gives a warning, and is made later
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - fault: {reject: create, resource: services, status: 500, times: 2}
  - submit: main
  - eventually: {fault: landed, allOf: [{object: Service}, {object: Job}]}
  - eventually: {object: Event, where: "object.type == 'Warning' && object.reason.contains('Service')"}
    within: 60s  # an operator sends its events late when it is busy
