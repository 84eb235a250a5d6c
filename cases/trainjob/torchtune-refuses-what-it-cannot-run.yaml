title: A TorchTune job is refused if no recipe suits it, or if it sets a path that the runtime manages
level: extended
basis: https://github.com/kubeflow/trainer/pull/3302
dialects: [trainjob]
exactJob: true
parameters:
  - {model: gpt-2b, nodes: 1, gpus: 1, arg: epochs=2, says: runtimeRef}
  - {model: llama3.2-1b, nodes: 2, gpus: 1, arg: epochs=2, says: numNodes}
  - {model: llama3.3-70b, nodes: 2, gpus: 1, arg: "model.lora_attn_modules=[q_proj]", says: LoRA}
  - {model: llama3.3-70b, nodes: 2, gpus: 1, arg: model.quantize_base=True, says: LoRA}
  - {model: qwen2.5-1.5b, nodes: 1, gpus: 1, arg: model.quantize_base=True, says: QLoRA}
  - {model: llama3.2-3b, nodes: 1, gpus: 2, arg: model.quantize_base=True, says: QLoRA}
  - {model: llama3.2-1b, nodes: 1, gpus: 1, arg: output_dir=/mine, says: output_dir}
  - {model: llama3.2-1b, nodes: 1, gpus: 1, arg: checkpointer.checkpoint_dir=/mine, says: checkpoint_dir}
job:
  roles:
    worker: {replicas: "${nodes}"}
  fields:
    trainjob:
      runtime:metadata.name: torchtune-${model}
      runtime:spec.mlPolicy.torch: {}
      spec.runtimeRef.name: torchtune-${model}
      spec.trainer: {command: [tune, run], args: ["${arg}"], resourcesPerNode: {limits: {nvidia.com/gpu: "${gpus}"}}}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
