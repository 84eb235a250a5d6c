"""`python -m tools.bench_judge [PODS...]`: what recording, judging and drawing one large job cost, with no cluster.

Every pod goes through the changes of one that was recorded, from its creation to its deletion.
"""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from multiprocessing import Pool
from pathlib import Path

from conformance.judge.entries import ActionBegan, ActionLanded, Changed, Entry, Submitted, WindowClosed, parse
from conformance.judge.history import history
from conformance.judge.timeline import read_timeline, stream_timeline
from conformance.spec.case import parse_case
from conformance.spec.dialect import load_dialect
from conformance.spec.model import Document
from conformance.spec.plan import plans
from conformance.trial.recorder import Recorder

RECORDED = Path(__file__).parents[1] / "tests/timelines/jobset-v0.12.0/local/node/whole-restart-replaces-every-pod"


def entries(pods: int) -> Iterator[Entry]:
    changes = [each for each in map(parse, read_timeline(RECORDED / "jobset.jsonl.gz")) if isinstance(each, Changed)]
    gone = next(each for each in changes if each.kind == "Pod" and each.event == "DELETED")
    versions = [each for each in changes if each.uid == gone.uid]
    job, child = (
        changes[0],
        next(each for each in changes if each.uid == gone.object["metadata"]["ownerReferences"][0]["uid"]),
    )
    yield from (ActionBegan(step=0, text=""), Submitted(job="main", manifests=[], uid=job.uid), job, child)
    yield ActionLanded(step=0)
    for version in versions:
        text = json.dumps(version.object)
        for index in range(pods):
            pod = json.loads(text)
            pod["metadata"] |= {"uid": f"pod-{index}", "name": f"pod-{index}"}
            pod["metadata"]["labels"]["batch.kubernetes.io/job-completion-index"] = str(index)
            yield Changed(event=version.event, object=pod)
    yield WindowClosed(step=2)


def measure(pods: int) -> str:
    steps = [
        {"eventually": {"pod": "worker", "phase": "Running", "created": pods, "where": "role == 'worker'"}},
        {"always": {"job": "Unfinished", "pod": "worker", "created": pods}, "for": 0.001},
    ]
    case = {"title": "", "level": "core", "basis": "", "job": {"roles": {"worker": {"replicas": pods}}}, "steps": steps}
    [plan] = plans(parse_case(Document(Path(), case, {(): 1}), "bench"), load_dialect("jobset"))
    with tempfile.NamedTemporaryFile() as file:
        began, recorder = time.process_time(), Recorder(Path(file.name), plan, "bench")
        for entry in entries(pods):
            recorder.add(entry)
        recorder.close()
        judged = time.process_time()
        history(stream_timeline(Path(file.name)))
    times = f"{judged - began:.2f} s to record and judge, {time.process_time() - judged:.2f} s to draw"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{pods} pods, {recorder.changes} changes, {recorder.trial().verdict}: {times}, {peak} MiB"


if __name__ == "__main__":
    with Pool(1, maxtasksperchild=1) as pool:  # a process each, for its own peak of memory
        for line in pool.imap(measure, map(int, sys.argv[1:] or (100, 1000, 5000))):
            print(line)
