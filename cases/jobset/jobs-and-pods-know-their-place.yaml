title: Jobs and pods carry, as labels and as annotations, their place in the replicated Job, the group and the JobSet
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L24
dialects: [jobset]
exactJob: true
job:
  name: placed
  roles:
    first: &role
      labels: {team: vision, jobset.sigs.k8s.io/job-global-index: "9"}
      annotations: {note: kept, jobset.sigs.k8s.io/job-global-index: "9"}
    second: *role
    third: *role
  fields:
    jobset:
      spec.replicatedJobs[name=first]: {replicas: 2, groupName: trainers, template: &own {metadata: {labels: {tier: gold}, annotations: {memo: kept}}}}
      spec.replicatedJobs[name=second]: {replicas: 1, template: *own}
      spec.replicatedJobs[name=third]: {replicas: 2, groupName: trainers, template: *own}
steps:
  - eventually:
      cel: >-
        size(children) == 5 && size(pods) == 5 && [
          ['first', '0', '2', '0', 'trainers', '0', '4'],
          ['first', '1', '2', '1', 'trainers', '1', '4'],
          ['second', '0', '1', '2', 'default', '0', '1'],
          ['third', '0', '2', '3', 'trainers', '2', '4'],
          ['third', '1', '2', '4', 'trainers', '3', '4']
        ].all(row, [{
          'replicatedjob-name': row[0], 'job-index': row[1], 'replicatedjob-replicas': row[2], 'job-global-index': row[3],
          'group-name': row[4], 'job-group-index': row[5], 'group-replicas': row[6], 'global-replicas': '5',
          'jobset-name': 'placed', 'jobset-uid': job.metadata.uid, 'restart-attempt': '0'
        }].all(wanted, [children, pods].all(objects, objects.exists(o,
          o.metadata.name.startsWith('placed-' + row[0] + '-' + row[1])
          && ['labels', 'annotations'].all(place, place in o.metadata && wanted.all(key,
            'jobset.sigs.k8s.io/' + key in o.metadata[place] && o.metadata[place]['jobset.sigs.k8s.io/' + key] == wanted[key]))))))
  # A Job's key is its own, and its pods share it.
  - eventually:
      cel: >-
        ['jobset.sigs.k8s.io/job-key'].all(key,
          (children + pods).all(o, key in o.metadata.labels && key in o.metadata.annotations
            && o.metadata.labels[key] == o.metadata.annotations[key])
          && children.all(c, pods.exists_one(p, p.metadata.labels[key] == c.metadata.labels[key])))
  - eventually:
      cel: >-
        children.all(c, 'tier' in c.metadata.labels && 'memo' in c.metadata.annotations)
        && pods.all(p, 'team' in p.metadata.labels && 'note' in p.metadata.annotations)
        && (children + pods).all(o, !('jobset.sigs.k8s.io/coordinator' in o.metadata.labels))
