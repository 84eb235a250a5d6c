"""Putting the training program into a job's pods, with what it needs beside them. See fixtures/training."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from conformance import bundled
from conformance.spec import groups, manifest, workload
from conformance.spec.groups import Documents, Group
from conformance.spec.job import MAIN, WORKER
from conformance.spec.model import Json
from conformance.spec.paths import substitute
from conformance.spec.plan import Plan
from conformance.spec.render import Rendered

FOLDER = bundled.FIXTURES / "training"
REPORT = "conformance-report "  # starts each line in which a rank tells of its progress
PROGRAM, CHECKPOINTS = "conformance-program", "conformance-checkpoints"  # each names an object, a volume and a folder
PEER_TIMEOUT = 15  # PyTorch's own is half an hour
_OF_THE_SCRIPT = (workload.SCRIPT, workload.ON_TERM, workload.PRINT)


@dataclass(frozen=True)
class Provision:
    """What a run provides for real training."""

    image: str
    storage_class: str | None  # with none, every node has the same folder for checkpoints

    def install(self, plan: Plan, alias: str, trial: str, documents: Documents) -> None:
        """Changes a scripted job so that its ranks train."""
        training, roles = plan.dialect.training, plan.groups(alias)
        assert training
        ranks, before = groups.ranked(roles), 0
        values = {"name": manifest.name_of(documents.job), "ranks": groups.world_size(roles), "first": ranks[0].name}
        holds = sorted({each.held_at for of, each in plan.case.conditions() if each.held_at and of == alias})
        arguments = shlex.join(map(str, [PEER_TIMEOUT * plan.time_scale, *holds]))
        for group in (*ranks, *groups.launchers(roles)):
            own = values | {"template": group.template, "before": before, "width": group.width}
            before += group.replicas
            documents.write(substitute(group.fill(training.set), own))
            variables = {"CHECKPOINTS": f"/{CHECKPOINTS}/{trial}-{alias}", "OMP_NUM_THREADS": "1", **training.env}
            exports = " ".join(f'{key}="{text}"' for key, text in substitute(variables, own).items())
            part = "sshd" if training.workload == "mpi" and not group.layout.launches else training.workload
            script = f'export {exports}; exec sh /{PROGRAM}/launch.sh {part} "$CHECKPOINTS" {arguments}'
            self._run_in(documents.read(f"{group.template}.spec"), group, script, training.workload == "mpi")
            if group.layout.launches and not group.role and plan.case.jobs()[alias]:  # it fails when a rank does
                documents.write({group.restart_policy: documents.read(roles[WORKER].restart_policy)})

    def _run_in(self, spec: Json, group: Group, script: str, as_root: bool) -> None:
        main = next(each for each in spec["containers"] if each["name"] == group.container)
        main.update(image=self.image, command=["sh", "-c", workload.literal(script)])
        main["env"] = [each for each in main["env"] if each["name"] not in _OF_THE_SCRIPT]
        main["volumeMounts"] += [{"name": name, "mountPath": f"/{name}"} for name in (PROGRAM, CHECKPOINTS)]
        storage: Json = {"hostPath": {"path": f"/{CHECKPOINTS}", "type": "Directory"}}
        if self.storage_class:
            storage = {"persistentVolumeClaim": {"claimName": CHECKPOINTS}}
            if user := spec["securityContext"].get("runAsUser"):
                spec["securityContext"].setdefault("fsGroup", user)
        spec["volumes"] += [{"name": PROGRAM, "configMap": {"name": PROGRAM}}, {"name": CHECKPOINTS, **storage}]
        if as_root:  # for sshd, and for the keys in root's home
            main["securityContext"] = {"runAsUser": 0, "runAsNonRoot": False}

    def complete(self, plan: Plan, rendered: Rendered) -> Rendered:
        """Adds what has to be created before the job."""
        note = f"the ranks then run the training program in {self.image}, and not the scripted workload"
        supporting = [*self._objects(plan, rendered.job), *rendered.supporting]
        return replace(rendered, supporting=supporting, changes=rendered.changes and [*rendered.changes, note])

    def _objects(self, plan: Plan, job: Json) -> Iterator[Json]:
        assert plan.dialect.training
        files = {name: (FOLDER / name).read_text(encoding="utf-8") for name in ("launch.sh", "train.py")}
        yield {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": PROGRAM}, "data": files}
        if self.storage_class:
            spec = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
            claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": CHECKPOINTS}}
            yield {**claim, "spec": {**spec, "storageClassName": self.storage_class}}
        yield from substitute(plan.dialect.training.objects, {"name": manifest.name_of(job)})


def why_untestable(plan: Plan, provision: Provision | None) -> Iterator[str]:
    """Yields why this run, or the user's job file, cannot show a case that trains."""
    if not plan.case.trains:
        return
    if provision is None:
        yield "the case trains for real; give it with --suite training"
    if plan.template and plan.case.job:
        yield f"the case is about a job of its own; those about {plan.template_name} are under your-job/"
    roles = plan.groups(MAIN)
    known = [*groups.ranked(roles), *groups.launchers(roles)]
    for group in roles.values() if plan.users_job else ():
        if not (group in known or group.preparatory):
            yield f"the role {group.name} of {plan.users_file} is neither its leader nor its workers, so it has no rank"
    for alias, pods in plan.case.pods() if plan.case.as_written else ():
        found, index = groups.select(plan.groups(alias), pods)
        if index is not None and index >= found[0].replicas:
            yield f"{plan.users_file} has no {pods}"
