"""The contract between a rendered pod and the workload program, on a real kubelet or the scripted node."""

from pathlib import Path
from typing import Any

DEFAULT_IMAGE = "busybox:1.37"
DEFAULT_TRAINING_IMAGE = "pytorch/pytorch:2.13.0-cuda13.0-cudnn9-runtime"  # that of Trainer's own Torch runtime
DOMAIN = "training-conformance"
RUN_LABEL = f"{DOMAIN}/run"  # on every namespace and cluster-wide object that a run creates
CASE_ANNOTATION = f"{DOMAIN}/case"  # on a trial's namespace
ROLE = "CONFORMANCE_ROLE"  # a variable, since operators label roles differently and some CRDs prune template labels

# One word per attempt of the container within its pod, the last repeating: an exit code, or `wait` to be steered.
SCRIPT = "CONFORMANCE_SCRIPT"
ON_TERM = "CONFORMANCE_ON_TERM"  # the exit code on SIGTERM, or `ignore`
STAYS = "CONFORMANCE_STAYS"  # the seconds for which the scripted node shows a deleted pod in its final phase
PRINT = "CONFORMANCE_PRINT"  # a line that every attempt prints first

VOLUME = "conformance"
MOUNT = "/conformance"
VOLUME_LIMIT = "1Mi"  # small, so that overfilling it makes the kubelet evict the pod
INIT_CONTAINER = "conformance-init"

_PROGRAM = Path(__file__).with_name("workload.sh").read_text(encoding="utf-8")

OWN_NODE = f"{DOMAIN}/own-node"  # the label and taint of a node that is kept for one trial at a time
UNPULLABLE_IMAGE = f"{DOMAIN}.invalid/no-such-image:1"  # no name under .invalid ever resolves
OOM = "oom"  # in place of an exit code: use memory until the kernel kills the container
MEMORY_LIMIT = "64Mi"

USER = 65534  # busybox's image would run as root


def pod_security(user: int | None = USER) -> dict[str, Any]:
    context = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    return context if user is None else {**context, "runAsUser": user}


def literal(text: str) -> str:
    """The kubelet expands `$(NAME)` and `$$` in commands and variables."""
    return text.replace("$", "$$")


def runs_in(container: dict[str, Any]) -> bool:
    return any(each.get("name") == SCRIPT for each in container.get("env", []))


def volume() -> dict[str, Any]:
    return {"name": VOLUME, "emptyDir": {"sizeLimit": VOLUME_LIMIT}}


def is_chosen_code(on_term: int | str) -> bool:
    """Tells whether a case has given a pod an exit code of its own for SIGTERM."""
    return str(on_term) not in ("143", "ignore")


def container(
    name: str, image: str, script: list[int | str], on_term: int | str = 143, text: str = ""
) -> dict[str, Any]:
    """A container that runs the workload and satisfies the `restricted` Pod Security level."""
    variables = {SCRIPT: " ".join(map(str, script)), ON_TERM: str(on_term), PRINT: literal(text)}
    return {
        "name": name,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["sh", "-c", literal(_PROGRAM), name],
        "env": [{"name": key, "value": value} for key, value in variables.items()],
        "volumeMounts": [{"name": VOLUME, "mountPath": MOUNT}],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
