title: TorchTune gets the recipe and config that suit the model, the devices and the kind of tuning, and the runtime's paths
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2401-llm-trainer-v2/README.md#create-map-from-torchtuneconfig-to-specific-recipes-and-configs
dialects: [trainjob]
exactJob: true
parameters:
  - {model: llama3.2-1b, nodes: 1, gpus: 1, args: [epochs=2], recipe: full_finetune_single_device, config: llama3_2/1B_full_single_device}
  - {model: qwen2.5-1.5b, nodes: null, gpus: 2, args: [epochs=2], recipe: full_finetune_distributed, config: qwen2_5/1.5B_full}
  - {model: llama3.3-70b, nodes: 2, gpus: 1, args: [epochs=2], recipe: full_finetune_distributed, config: llama3_3/70B_full_multinode}
  - {model: llama3.2-3b, nodes: 1, gpus: 1, args: ["model.lora_attn_modules=[q_proj]"], recipe: lora_finetune_single_device, config: llama3_2/3B_lora_single_device}
  - {model: llama3.2-1b, nodes: 1, gpus: 4, args: ["model.lora_attn_modules=[q_proj]"], recipe: lora_finetune_distributed, config: llama3_2/1B_lora}
  - {model: llama3.2-1b, nodes: 1, gpus: 1, args: ["model.lora_attn_modules=[q_proj]", model.quantize_base=True], recipe: lora_finetune_single_device, config: llama3_2/1B_qlora_single_device}
  - {model: llama3.2-1b, nodes: 1, gpus: 1, args: ["model.lora_attn_modules=[q_proj]", model.quantize_base=False], recipe: lora_finetune_single_device, config: llama3_2/1B_lora_single_device}
  - {model: llama3.2-1b, nodes: 1, gpus: 1, args: ["model.lora_attn_modules=[q_proj]", model.quantize_base=True, model.use_dora=True], recipe: lora_finetune_single_device, config: llama3_2/1B_lora_single_device}
  - {model: llama3.2-1b, nodes: 1, gpus: 1, args: ["model.lora_attn_modules=[q_proj]", model.quantize_base=True, model.use_dora=False], recipe: lora_finetune_single_device, config: llama3_2/1B_qlora_single_device}
job:
  roles:
    worker:
      replicas: ${nodes}
      container:
        command: [tune, run, some_recipe, --config, some/config, dataset.source=parquet, output_dir=/out, tokenizer.path=/vocabulary, tokenizer.merges_file=/merges, checkpointer.checkpoint_dir=/model]
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:metadata.name: torchtune-${model}
      runtime:spec.mlPolicy.torch: {}
      spec.runtimeRef.name: torchtune-${model}
      spec.trainer: {command: [tune, run], args: "${args}", resourcesPerNode: {limits: {nvidia.com/gpu: "${gpus}"}}}
steps:
  - eventually:
      pod: worker
      where: >-
        pod.spec.containers[0].args == job.spec.trainer.args
        && pod.spec.containers[0].command.filter(word, !word.startsWith('--rdzv_endpoint=')) == ['tune', 'run', '${recipe}',
        '--config', '${config}', 'output_dir=/out', 'tokenizer.path=/vocabulary', 'tokenizer.merges_file=/merges',
        'checkpointer.checkpoint_dir=/model']
