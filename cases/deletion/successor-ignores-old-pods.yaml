title: A new job is not failed by the stopping pods of a deleted job of the same name
level: extended
basis: https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/types.go#L232
job:
  roles:
    leader: {onTerm: ignore, gracePeriod: 4}
steps:
  - given: {pod: all, phase: Running}
  - delete: {job: main}
  - given: {job: Deleted}
  - submit: {as: again}
  - eventually: {of: again, job: Unfinished, pod: leader, phase: Running}
    within: 25s
