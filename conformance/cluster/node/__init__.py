"""The scripted node: it plays pods as a kubelet running the workload would, and executes nothing."""

from conformance.spec.workload import DOMAIN

NODE_NAME = "scripted"
LOST = f"{DOMAIN}/lost"  # while a node has this annotation, nothing is heard of it or of its pods
BEAT_SECONDS = 1.5
GRACE_SECONDS = 6  # of silence, after which the control plane takes a node for lost; its default is 50
