"""The two commands that steer the workload. A real node runs them; the scripted node recognises them."""

from conformance.spec.workload import MOUNT

DELIVERED = "delivered"

# Then the container's name and the code. It answers before the last write, which may end the container and it too.
EXIT = ["sh", "-c", f'exec 3> "{MOUNT}/$0.exit" && echo {DELIVERED} && echo "$1" >&3']
OVERFILL = ["sh", "-c", f"head -c 4194304 /dev/urandom > {MOUNT}/ballast && echo {DELIVERED}"]
