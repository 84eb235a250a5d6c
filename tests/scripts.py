"""Hand-written timelines, for what no real operator can be made to do on demand."""

import copy
from pathlib import Path

import yaml

from conformance.judge.replay import judge
from conformance.spec.case import parse_case
from conformance.spec.dialect import load_dialect
from conformance.spec.model import Document
from conformance.spec.plan import plans

UP = {"given": {"pod": "leader", "phase": "Running"}}


def plan_for(steps, dialect="pytorchjob", job=None, **more):
    data = {"title": "t", "level": "core", "basis": "b", "job": job or {"roles": {"leader": {}}}, "steps": steps}
    file = parse_case(Document(Path("case.yaml"), data | more, {(): 1}), "area/case")
    return next(plans(file, load_dialect(dialect)))


class Script:
    """Starts with the job submitted at time 0."""

    def __init__(self, *steps, **options):
        self.plan = plan_for([yaml.safe_load(s) if isinstance(s, str) else s for s in steps], **options)
        self.entries, self.t, self._objects = [], 0.0, {}
        self.add("header", format=1, plan=self.plan.to_json(), namespace="ns", started=0)
        self.add("action", step=0, text="submit").add("submitted", job="main", manifests=[], uid="job")
        self.job().add("landed", step=0)

    def add(self, kind, **fields):
        self.entries.append({"type": kind, "t": self.t, **copy.deepcopy(fields)})
        return self

    def at(self, t):
        self.t = t
        return self

    def act(self, step):
        return self.add("action", step=step, text="act").add("landed", step=step)

    def close(self, step):
        return self.add("close", step=step)

    def job(self, *conditions, **status):
        status["conditions"] = [{"type": each, "status": "True"} for each in conditions]
        return self.object("job", self.plan.dialect.kind, self.plan.dialect.api_version, status=status)

    def pod(self, phase, uid="p1", role="leader", index=None, restarts=0, owner="job", script="wait", **metadata):
        env = [{"name": "CONFORMANCE_ROLE", "value": role}, {"name": "CONFORMANCE_SCRIPT", "value": script}]
        env += [{"name": "CONFORMANCE_ON_TERM", "value": metadata.pop("on_term", "143")}]
        if index is not None:
            metadata["labels"] = {"training.kubeflow.org/replica-index": str(index)}
        return self.object(
            uid,
            "Pod",
            metadata={"ownerReferences": [{"uid": owner, "controller": True}] if owner else [], **metadata},
            spec={"containers": [{"name": "main", "env": env}], "restartPolicy": "Never", "nodeName": "node"},
            status={"phase": phase, "containerStatuses": [{"name": "main", "restartCount": restarts, "state": {}}]},
        )

    def object(self, uid, kind, api_version="v1", metadata=None, **body):
        created = f"1970-01-01T00:00:{int(self.t) % 60:02}Z"
        metadata = {"uid": uid, "name": uid, "namespace": "ns", "creationTimestamp": created, **(metadata or {})}
        self._objects[uid] = {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}
        return self.add("object", event="MODIFIED", object=self._objects[uid])

    def gone(self, uid):
        return self.add("object", event="DELETED", object=self._objects[uid])

    def trial(self):
        return judge([*self.entries, {"type": "end", "t": self.t}], self.plan)

    def verdict(self):
        return self.trial().verdict
