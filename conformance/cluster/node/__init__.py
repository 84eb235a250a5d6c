"""The scripted node: it plays pods as a kubelet running the workload would, and executes nothing."""

NODE_NAME = "scripted"
