"""Putting the scripted workload in a pod's containers, in place of the user's programs."""

from collections.abc import Collection
from dataclasses import dataclass

from conformance.spec import paths, podspec, workload
from conformance.spec.groups import Group
from conformance.spec.job import Role
from conformance.spec.model import Json

# These would run the user's program, or wait for it.
_OF_THE_PROGRAM = ("args", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe")


@dataclass(frozen=True)
class Scripting:
    image: str
    user: int | None
    steered: Collection[str] = ()  # the containers that a step tells to exit

    def script(self, template: Json, group: Group, role: Role) -> list[str]:
        """Changes a pod template so that every container runs the workload, and says how."""
        changes, spec = [], template["spec"]
        for key, value in group.layout.annotations.items():
            paths.write(template, f'metadata.annotations["{key}"]', value)
            changes.append(f"{group.title}: added the annotation {key}, so that the workload's command is kept")
        for container in podspec.containers(spec):
            name, own = container["name"], [key for key in ("command", *_OF_THE_PROGRAM) if key in container]
            replaced = ", ".join([f"image {container.get('image')}", *own, *container.keys() & {"securityContext"}])
            if is_main := name == group.container:
                self._replace(container, role.script, role.on_term, role.print)
            else:
                self._replace(container, self._idle_script(spec, container))
            which = "main container" if is_main else "container"
            changes.append(f"{group.title}: {which} '{name}' runs the scripted workload in place of its {replaced}")
        tag(spec, group)
        if role.init:
            init = workload.container(workload.INIT_CONTAINER, self.image, [*role.init], role.on_term)
            spec.setdefault("initContainers", []).append(init)
            changes.append(f"{group.title}: added the init container '{workload.INIT_CONTAINER}'")
        spec.setdefault("volumes", []).append(workload.volume())
        # Of the user's, only these cannot stop the workload or its pod from starting.
        kept = {key: value for key, value in spec.get("securityContext", {}).items() if "Group" in key}
        spec["securityContext"] = kept | workload.pod_security(self.user)
        changes.append(f"{group.title}: added the workload's volume and variables, and set its security context")
        return changes

    def script_additions(self, spec: Json, role: Role) -> None:
        """A container that the case adds stays as it is, unless it has no image or a step tells it to exit."""
        added = {each["name"] for each in podspec.containers(role.pod)}
        for container in podspec.containers(spec):
            needs_it = "image" not in container or container["name"] in self.steered
            if container["name"] in added and needs_it and not workload.runs_in(container):
                self._replace(container, self._idle_script(spec, container))

    def _idle_script(self, spec: Json, container: Json) -> list[int | str]:
        is_init = container in spec.get("initContainers", []) and container.get("restartPolicy") != "Always"
        return [0] if is_init and container["name"] not in self.steered else ["wait"]

    def _replace(
        self, container: Json, script: Collection[int | str], on_term: int | str = 143, text: str = ""
    ) -> None:
        for key in (*_OF_THE_PROGRAM, "securityContext"):
            container.pop(key, None)
        container.update(
            podspec.merged(container, workload.container(container["name"], self.image, [*script], on_term, text))
        )


def tag(spec: Json, group: Group) -> list[str]:
    """Marks the main container, by which the role's pods are known."""
    for container in spec["containers"]:
        if container["name"] == group.container:
            container.setdefault("env", []).append({"name": workload.ROLE, "value": group.key})
    return [f"{group.title}: added the variable {workload.ROLE} to container '{group.container}'"]
