"""The timeline: one JSON object a line, in the order that the harness learnt things.

Every entry has `type` and `t`, the seconds since the trial began.

header     format, plan (spec.plan.Plan), namespace, started (epoch seconds), redacted (as it was written)
object     event (ADDED, MODIFIED or DELETED), object (with apiVersion and kind)
log        uid, pod, and either text (with truncated) or error
begin      step: a Python test has asked for it
action     step, text: the harness starts an action
landed     step: the action has taken effect; or it was refused, with rejected (the API server's message) and
           refusal (sort, status, byOperator: see refusals.Refusal), which older timelines lack
submitted  job (its alias in the case), manifests, changes (to a user's file), and either uid or a refusal;
           wrapper (uid, ownPods) if another controller made the job
close      step: an expectation's window has been watched to its end
synced     until: every watch has caught up to this time
lag        seconds: the operator has taken this long to answer a sentinel job
delay      step, seconds: for so long, the node was being waited for in this step
renamed    names: the case's name for each cluster-wide object, by its name in this run
obstacle   reason: why a pod can never run, or null when that is over
gap        reason: changes may have been missed, or seen late
abort      reason: the harness could not go on
crash      log: the operator died while this trial ran alone
unsupported  reason: the API lacks something that the case needs; or, with untestable, the set-up does
fault      step, text, at: the API fault that this step set hit a request
events     items: the namespace's Kubernetes events (reason, type, message, count, object, at)
panics     items: those that the operator's log ties to the namespace (text, site, stack); absent if it was not read
calls      counts: the operator's API requests in this namespace, by `VERB resource`
end        the trial is over, and nothing is missing from the file; with trial (results.Trial) if the verdict
           turned on a credential, which the file holds as [redacted], or on a user's check

With --account, `objects.jsonl` lies beside it. It has `object` entries for every kind, which go on after the
verdict, and then `rest` if they stopped changing.

Format 1 has no `lag` or `delay`, and no `synced` to confirm an `eventually`; it is judged by what it has.
"""

import gzip
import json
from pathlib import Path

from conformance.errors import InputError
from conformance.spec.model import Json

FILE_NAME = "timeline.jsonl"
OBJECTS_NAME = "objects.jsonl"
ATTEMPT = "attempt-"  # with a number: the folder, within a trial's, of an attempt that a crash interrupted
FORMAT = 2
MAX_ENTRIES = 5000  # changes to objects and logs
MAX_BYTES = 64 * 1024 * 1024
MAX_LOG_BYTES = 64 * 1024

Entry = Json


def read_timeline(path: Path) -> list[Entry]:
    try:
        # What follows the last newline was cut off mid-write; such a timeline has no `end` either.
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            entries: list[Entry] = [json.loads(line) for line in file.read().split(b"\n")[:-1]]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (ValueError, EOFError) as error:
        raise InputError(f"{path}: not a timeline ({error})") from error
    if not entries or not all(isinstance(entry, dict) and {"type", "t"} <= entry.keys() for entry in entries):
        raise InputError(f"{path}: not a timeline")
    if entries[0].get("format") not in (1, FORMAT):
        raise InputError(f"{path}: timeline format {entries[0].get('format')} is unknown; upgrade the harness")
    return entries


def log_name(read: Entry) -> str:
    """Where a `log` entry's text is saved, beside the timeline."""
    return f"logs/{read['pod']}-{read['uid'][:5]}.log"
