name: reference
dialects: [tfjob, pytorchjob, mpijob-v1]
processes:
  - name: reference
    command: ["${python}", "${fixtures}/reference_operator"]
    args: [--kubeconfig, "${kubeconfig}"]
    defects: {flag: --defect, listFlag: --list-defects}
    creates:
      - &crd
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: tfjobs.kubeflow.org}
        status: {conditions: [{type: Established, status: "True"}]}
      - {<<: *crd, metadata: {name: pytorchjobs.kubeflow.org}}
      - {<<: *crd, metadata: {name: mpijobs.kubeflow.org}}
