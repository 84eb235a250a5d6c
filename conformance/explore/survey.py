"""Finding out which fields the installed version of an API lacks, so that no scenario is spent on them."""

from dataclasses import replace

from conformance.explore.profile import Profile
from conformance.kube.client import Api
from conformance.kube.rest import ApiError
from conformance.spec import render
from conformance.spec.job import Job
from conformance.spec.model import Json
from conformance.spec.workload import DEFAULT_IMAGE

_SAMPLE_POLICY: Json = {
    "ttlSecondsAfterFinished": 60,
    "activeDeadlineSeconds": 60,
    "backoffLimit": 1,
    "cleanPodPolicy": "All",
    "suspend": True,
}


def surveyed(profile: Profile, api: Api, namespace: str) -> Profile:
    """Without the policies and options that the API server drops from a job in a dry run."""
    dialect = profile.dialect
    roles: Json = {name: {} for name in (["worker"] if dialect.one_role else dialect.roles) if name in dialect.roles}
    path = api.path_of(dialect.api_version, dialect.kind, namespace)

    def is_kept(**parts: Json) -> bool:
        job = Job.model_validate({"roles": roles or {"leader": {}}, **parts})
        rendered = render.render_job(dialect, job, DEFAULT_IMAGE)
        try:
            return not render.dropped(rendered.asked, api.call("POST", path, rendered.job, {"dryRun": "All"}))
        except ApiError:  # such as for want of a companion; a scenario will show more
            return True

    policy = {
        name: field
        for name, field in dialect.policy.items()
        if name not in _SAMPLE_POLICY or is_kept(policy={name: _SAMPLE_POLICY[name]})
    }
    options = {
        name: each for name, each in profile.hints.options.items() if is_kept(fields={dialect.name: each.fields})
    }
    hints = profile.hints.model_copy(update={"options": options})
    return replace(profile, dialect=dialect.model_copy(update={"policy": policy}), hints=hints)
