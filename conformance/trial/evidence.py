"""Reading logs and events onto the timeline, and saving what a reader of a failure wants beside it."""

import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import yaml

from conformance import ownfiles
from conformance.judge.entries import EventsRead, LogRead, PanicsRead
from conformance.judge.timeline import ATTEMPT, MAX_LOG_BYTES
from conformance.judge.tracked import Pod
from conformance.kube.rest import ApiError, resource_path
from conformance.spec.model import Json
from conformance.spec.steps import Step
from conformance.trial import after_verdict
from conformance.trial.active import ActiveTrial
from conformance.trial.all_kinds import WatchedRequest
from conformance.trial.following import LogFollower

_MOST_LOGS = 12
_MOST_EVENTS = 500
_RUNTIME_HAS_NONE = "unable to retrieve container logs"  # a kubelet sends this with status 200


class LogReader:
    def __init__(self, trial: ActiveTrial) -> None:
        self._trial, self.follower = trial, LogFollower(trial)
        self._read_at: dict[tuple[str, str], float] = {}

    def read_for(self, step: Step, since: float, fresh: bool = False) -> None:
        """Reads the logs that a step asks about: when the pod changes, and otherwise now and then."""
        recorder = self._trial.recorder
        parts = step.condition.walk() if step.condition else ()
        wanted = [(of, pods) for of, each in parts for pods, _ in each.reads.logs]
        pods = {pod.uid: pod for of, selector in wanted for pod in self._trial.pods(of, selector)}
        for pod in pods.values():
            read_at = self._read_at.get((pod.uid, pod.summary), 0)
            due = (
                fresh
                or read_at < recorder.monotonic(since)
                or time.monotonic() - read_at > self._trial.timing.log_reread
            )
            if due and not pod.deleted:
                self.read(pod)

    def read(self, pod: Pod) -> None:
        self._read_at[pod.uid, pod.summary] = time.monotonic()
        parts, problem = [], ""
        for previous in ("true", "false") if pod.restarts else ("false",):
            path = resource_path("v1", "pods", pod.raw["metadata"]["namespace"], pod.name) + "/log"
            query = {"container": pod.container, "previous": previous, "limitBytes": MAX_LOG_BYTES}
            try:
                data = self._trial.api.raw("GET", path, query=query)
            except ApiError as error:
                problem = str(error)
                continue
            if data.startswith(_RUNTIME_HAS_NONE.encode()):
                problem = _RUNTIME_HAS_NONE
            else:
                parts.append(data)
        text = b"".join(parts).decode(errors="replace")
        truncated = any(len(part) >= MAX_LOG_BYTES for part in parts)
        found = LogRead(uid=pod.uid, pod=pod.name, text=text, truncated=truncated)
        self._trial.recorder.add(found if parts else LogRead(uid=pod.uid, pod=pod.name, error=problem))


def collect(trial: ActiveTrial, logs: LogReader) -> None:
    """Puts events, logs and panics on the timeline, as far as they can be had. The verdict is already in."""
    pods = [pod for pod in trial.recorder.look(trial.observed.all_pods) if not pod.deleted and pod.phase != "Pending"]
    pods = [pod for pod in pods if pod.node not in trial.setup.nodes.lost]  # which would never answer
    pods = [] if trial.setup.fake_nodes(trial.plan) else pods
    with suppress(ApiError):
        for namespace in trial.namespaces:
            events = trial.api.get(resource_path("v1", "events", namespace), limit=_MOST_EVENTS)["items"]
            trial.recorder.add(EventsRead(items=[_brief(event) for event in events]))
        for pod in pods[-_MOST_LOGS:]:
            logs.read(pod)
    logs.follower.finish()
    if isinstance(request := trial.slot.request, WatchedRequest) and request.all_kinds:
        after_verdict.record(trial, request.all_kinds, trial.setup.out / request.evidence)
    if (panics := trial.setup.operator.panics.take(trial.namespace, trial.timing.linger)) is not None:
        trial.recorder.add(PanicsRead(items=panics))


def _brief(event: Json) -> Json:
    subject = event["involvedObject"]
    return {key: event.get(key) for key in ("reason", "type", "message", "count")} | {
        "object": f"{subject.get('kind')}/{subject.get('name')}",
        "at": event.get("lastTimestamp") or event.get("eventTime"),
    }


def save(trial: ActiveTrial, folder: Path) -> None:
    rendered, redactor = map(trial.render, trial.manifests), trial.recorder.redactor
    manifests = redactor.json([item for each in rendered for item in (*each.supporting, each.job)])
    files = {"job.yaml": yaml.dump_all(manifests, Dumper=yaml.CSafeDumper, sort_keys=False)}
    for read in trial.recorder.observed.logs.values():
        if read.text is not None:
            files[read.file_name] = redactor.text(read.text) + ("\n[truncated]\n" if read.truncated else "")
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        ownfiles.claim(folder / name).write_text(text, "utf-8")


def set_aside(folder: Path) -> None:
    """Keeps the files of an attempt that a crash interrupted, in a folder within the trial's."""
    files = ownfiles.own_under(folder)
    if files := [path for path in files if path.parent in (folder, folder / "logs")]:
        attempt = next(each for number in count(1) if not (each := folder / f"{ATTEMPT}{number}").exists())
        for path in files:
            moved = ownfiles.claim(attempt / path.relative_to(folder))
            moved.parent.mkdir(parents=True, exist_ok=True)
            path.rename(moved)
