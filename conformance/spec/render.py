"""From a plan's job to the objects that the API takes, and from a step to the fields that it changes."""

import copy
import json
from collections.abc import Iterable
from dataclasses import dataclass

from conformance.spec import paths, workload
from conformance.spec.dialect import Dialect, Settings
from conformance.spec.job import Job, PodChanges, Policy, Role, RoleName
from conformance.spec.model import Json
from conformance.spec.placeholders import substitute
from conformance.spec.plan import Plan
from conformance.spec.steps import Step


@dataclass(frozen=True)
class Rendered:
    job: Json
    supporting: list[Json]
    asked: Settings  # fields that the case chose; an API version that drops one cannot run it


def render(plan: Plan, alias: str, image: str, serial: int = 0, user: int | None = workload.USER) -> Rendered:
    job = plan.case.jobs()[alias]
    if job and serial and "name" not in job.model_fields_set:
        # An operator that confuses jobs of one name in different namespaces must fail that case, not all of them.
        job = job.model_copy(update={"name": f"{job.name}-{serial}"})
    return render_job(plan.dialect, job, image, user) if job else _from_manifest(plan, alias, image, user)


def render_job(dialect: Dialect, job: Job, image: str, user: int | None = workload.USER) -> Rendered:
    roles = dialect.roles_of(job)
    metadata = {"generateName" if job.generate_name else "name": job.name}
    documents = {paths.JOB: {"apiVersion": dialect.api_version, "kind": dialect.kind, "metadata": metadata}}
    documents |= substitute(dialect.companions, {"name": job.name})

    def write(settings: Settings) -> None:
        for path, value in settings.items():
            document, field = paths.split_document(path)
            if document not in documents:
                raise ValueError(f"{path}: {dialect.name} has no companion '{document}'")
            paths.write(documents[document], field, value)

    write(substitute(dialect.set, {"name": job.name}))
    for name, role in sorted(roles.items()):
        layout = dialect.roles[name]
        write(dialect.for_role(name, layout.set))
        write({dialect.for_role(name, layout.template): _template(dialect, name, role, image, user)})
        write(_replicas(dialect, name, role.replicas))
        if role.restart_policy:
            restart = dialect.restart_policies[role.restart_policy]
            path = layout.restart_policy or f"{layout.template}.spec.restartPolicy"
            write(dialect.for_role(name, {path: restart.value or role.restart_policy}))
            if name in job.roles:  # a role that the dialect added must not change what the job means
                write(dialect.for_role(name, restart.set))
        write(_pod_changes(dialect, name, role))
    asked = _policy(dialect, job.policy, roles) | job.fields.get(dialect.name, {})
    write(asked)
    return Rendered(documents.pop(paths.JOB), list(documents.values()), asked)


def _template(dialect: Dialect, name: RoleName, role: Role, image: str, user: int | None) -> Json:
    main = workload.container(dialect.container, image, [*role.script], role.on_term, role.print)
    main["env"].append({"name": workload.ROLE, "value": name})
    spec = {
        "containers": [main],
        "volumes": [workload.volume()],
        "securityContext": workload.pod_security(user),
        "terminationGracePeriodSeconds": role.grace_period,
    }
    if role.init:
        spec["initContainers"] = [workload.container(workload.INIT_CONTAINER, image, [*role.init], role.on_term)]
    return {"spec": spec}


def _from_manifest(plan: Plan, alias: str, image: str, user: int | None) -> Rendered:
    job, dialect = copy.deepcopy(plan.manifest_job), plan.dialect
    assert job is not None
    for name in plan.roles(alias):
        spec = paths.read(job, dialect.for_role(name, dialect.roles[name].template)).get("spec") or {}
        if not (containers := spec.get("containers")):
            continue
        main = paths.read(spec, f"containers[name={dialect.container}]") or containers[0]
        main["env"] = [*(main.get("env") or []), {"name": workload.ROLE, "value": name}]
        if plan.case.scripted:
            scripted = workload.container(main["name"], image, ["wait"])
            for key in ("env", "volumeMounts"):
                scripted[key] = [*(main.get(key) or []), *scripted[key]]
            # These would run the user's program, or wait for its hardware.
            for key in ("args", "resources", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe"):
                main.pop(key, None)
            main.update(scripted)
            spec["volumes"] = [*(spec.get("volumes") or []), workload.volume()]
            spec["securityContext"] = paths.merged(spec.get("securityContext"), workload.pod_security(user))
    return Rendered(job, [item for item in plan.manifest if item is not plan.manifest_job], {})


def changes(plan: Plan, step: Step) -> Settings:
    """The fields that a patch, scale, suspend or resume step sets."""
    dialect, roles = plan.dialect, plan.roles(step.subject or "")
    if step.scale:
        return _replicas(dialect, step.scale.role, step.scale.replicas)
    if not step.patch:
        return _policy(dialect, Policy(suspend=bool(step.suspend)), roles)
    settings = _policy(dialect, step.patch.policy, roles)
    for name, role in step.patch.roles.items():
        settings |= _pod_changes(dialect, name, role)
    return settings | step.patch.fields.get(dialect.name, {})


def dropped(asked: Settings, stored: Json) -> list[str]:
    """The fields that the API server pruned, because this version's schema lacks them."""
    return [
        path
        for path, value in asked.items()
        if value and paths.split_document(path)[0] == paths.JOB and paths.read(stored, path) is None
    ]


def _replicas(dialect: Dialect, name: RoleName, count: int | None) -> Settings:
    return {dialect.for_role(name, path): count for path in dialect.roles[name].replicas}


def _policy(dialect: Dialect, policy: Policy, roles: Iterable[RoleName]) -> Settings:
    values = policy.to_json() | ({"managedBy": dialect.own_manager} if policy.managed_by == "self" else {})
    return {
        dialect.for_role(role, path): values[key]
        for role in roles
        for key, path in dialect.policy.items()
        if key in values
    }


def _pod_changes(dialect: Dialect, name: RoleName, role: PodChanges) -> Settings:
    template = dialect.for_role(name, dialect.roles[name].template)
    main = f"{template}.spec.containers[0]"
    settings: Settings = {f"{main}.env[name={key}].value": workload.literal(text) for key, text in role.env.items()}
    for field, values in (("labels", role.labels), ("annotations", role.annotations)):
        settings |= {f"{template}.metadata.{field}[{json.dumps(key)}]": text for key, text in values.items()}
    return settings | {path: data for path, data in ((main, role.container), (f"{template}.spec", role.pod)) if data}
