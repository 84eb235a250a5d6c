"""What a sentinel job is to the operator, a probe is to a neighbour: proof that it was awake when time ran out."""

import time

from conformance.operator.created import has_fields
from conformance.spec.operator import Probe
from conformance.trial.active import ActiveTrial
from conformance.trial.writes import path_to


def slow_neighbour(trial: ActiveTrial, seconds: float) -> str | None:
    """A complaint about one that the case needs, and that does not answer in time."""
    for each in trial.setup.neighbours.needed_by(trial.plan):
        if each.spec.probe and not _is_answered(trial, each.spec.probe, seconds):
            return f"the neighbour {each.name} is behind: it took more than {seconds:g}s to react"
    return None


def _is_answered(trial: ActiveTrial, probe: Probe, seconds: float) -> bool:
    api, namespace = trial.api, trial.sentinel.canary.namespace
    path = api.path_of(probe.create["apiVersion"], probe.create["kind"], namespace)
    path = path_to(api, api.call("POST", path, probe.create | {"metadata": {"generateName": "probe-"}}))
    deadline = time.monotonic() + seconds
    try:
        while not (answered := has_fields(api.get(path), probe.answer)) and time.monotonic() < deadline:
            trial.pause(lambda: False, trial.timing.tick)
        return answered
    finally:
        api.delete(path)
