name: kubernetes-job
dialects: [job]
builtIn: true
