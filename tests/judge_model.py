"""What docs/cases.md says a verdict is, with no code in common with the judge, and no care for speed.

A history is a list of changes. Every question is answered afresh from the whole list. Truth is True, False, or None
for "has no value". Where the docs leave a verdict open, the model gives the set of those that they allow.
"""

from typing import NamedTuple

REPLICAS = [("leader", 0), ("worker", 0), ("worker", 1)]
SETTLING = 2


class Change(NamedTuple):
    t: float
    kind: str
    uid: str
    value: object  # None once it is deleted


class Job(NamedTuple):
    state: str | None = None
    score: int | None = None  # a field of the status that may be missing


class Pod(NamedTuple):
    role: str
    index: int
    phase: str = "Pending"
    restarts: int = 0
    terminating: bool = False
    owned: bool = True


class Thing(NamedTuple):
    size: int | None = None


SUBMITTED = Change(0, "job", "job", Job())


def some(values):
    values = list(values)
    return True if True in values else None if None in values else False


def every(values):
    return negate(some(negate(value) for value in values))


def negate(value):
    return None if value is None else not value


def bounds(number):
    return (number.get("min", 0), number.get("max", float("inf"))) if isinstance(number, dict) else (number, number)


def fits(count, number):
    low, high = bounds(number)
    return low <= count <= high


def count_fits(matches, number):
    """It has a value only if those that have none make no difference."""
    sure = matches.count(True)
    answers = {fits(sure + more, number) for more in range(matches.count(None) + 1)}
    return answers.pop() if len(answers) == 1 else None


def ever(history, kind):
    """The last that was seen of each object, deleted or not."""
    return {change.uid: change.value for change in history if change.kind == kind and change.value is not None}


def present(history, kind):
    last = {change.uid: change.value for change in history if change.kind == kind}
    return [value for value in last.values() if value is not None]


def states(job):
    if job is None:
        return {"Deleted"}
    return {job.state, "Finished" if job.state in ("Succeeded", "Failed") else "Unfinished"}


def the_job(history):
    return next(iter(present(history, "job")), None)


def _score(history):
    job = the_job(history)
    return None if job is None else job.score


# Each expression, and the same in Python.
CEL = {
    "job.status.score == 1": lambda history: None if _score(history) is None else _score(history) == 1,
    "'Running' in states": lambda history: the_job(history) and "Running" in states(the_job(history)),
    "size(pods) >= 2": lambda history: len(present(history, "Pod")) >= 2,
    "pods.exists(p, p.status.phase == 'Running')": lambda history: any(
        pod.phase == "Running" for pod in present(history, "Pod")
    ),
    "size(services) <= size(pods)": lambda history: len(present(history, "Service")) <= len(present(history, "Pod")),
}
WHERE = {
    "object.spec.size == 1": lambda thing: None if thing.size is None else thing.size == 1,
    "has(object.spec.size)": lambda thing: thing.size is not None,
}


def replicas(name):
    return [(role, index) for role, index in REPLICAS if name in ("all", role, f"{role}-{index}")]


def in_phase(pod, phase):
    if pod.terminating:
        return phase == "Terminating"
    if phase is None:
        return True
    return pod.phase in (("Pending", "Running") if phase == "Active" else (phase,))


def pods_of(pods, chosen):
    return [pod for pod in pods if (pod.role, pod.index) in chosen]


def pod_numbers(condition, history):
    chosen = replicas(condition["pod"])
    made = pods_of(ever(history, "Pod").values(), chosen)
    numbers = {
        "count": sum(in_phase(pod, condition.get("phase")) for pod in pods_of(present(history, "Pod"), chosen)),
        "created": len(made),
        "attempts": sum(1 + pod.restarts for pod in made),
    }
    return {key: number for key, number in numbers.items() if key in condition}


def pods_hold(condition, history, denied):
    phase = condition.get("phase")

    def matches(replica):
        now = pods_of(present(history, "Pod"), [replica])
        if phase == "Gone":
            return not now
        return any(in_phase(pod, phase) for pod in now)

    numbers = pod_numbers(condition, history)
    parts = [fits(number, condition[key]) for key, number in numbers.items()]
    if "count" not in condition and (phase or not numbers):
        chosen = replicas(condition["pod"])
        if phase == "Gone":
            chosen = [each for each in chosen if pods_of(ever(history, "Pod").values(), [each])]
        parts.append((any if denied else all)(map(matches, chosen)) if chosen else None)
    return every(parts)


def holds(condition, history, lasting, denied=False):
    parts = []
    if "job" in condition:
        wanted = condition["job"] if isinstance(condition["job"], list) else [condition["job"]]
        parts.append(any(state in states(the_job(history)) for state in wanted))
    if "was" in condition:
        parts.append(any(condition["was"] in states(change.value) for change in history if change.kind == "job"))
    if "pod" in condition:
        parts.append(pods_hold(condition, history, denied))
    if "object" in condition:
        test = WHERE[condition["where"]] if "where" in condition else lambda thing: True
        matches = [test(thing) for thing in present(history, condition["object"])]
        parts.append(count_fits(matches, condition.get("count", {"min": 1})))
    if "cel" in condition:
        remembered = [change for change in history if change.kind != "job" or change.value is not None]
        parts.append(CEL[condition["cel"]](history if lasting else remembered))
    if "anyOf" in condition:
        parts.append(some(holds(each, history, lasting, denied) for each in condition["anyOf"]))
    if "allOf" in condition:
        parts.append(every(holds(each, history, lasting, denied) for each in condition["allOf"]))
    if "not" in condition:
        parts.append(negate(holds(condition["not"], history, lasting, not denied)))
    return every(parts)


def parts_of(step):
    verb = next(verb for verb in ("given", "eventually", "always", "never") if verb in step)
    return verb, step[verb], step.get("for") or step["within"]


def without_strays(history):
    strays = {uid for uid, pod in ever(history, "Pod").items() if not pod.owned}
    return [change for change in history if change.uid not in strays]


def claim(step, history):
    """Whether the step is content with this moment. An ownerless pod never helps."""
    verb, condition, _ = parts_of(step)
    condition = {"not": condition} if verb == "never" else condition
    lasting = verb in ("always", "never")
    return every(holds(condition, each, lasting) for each in (history, without_strays(history)))


def moments(history, start, end):
    """The history as it stood at the start, and after each change up to the end."""
    first = sum(change.t <= start for change in history)
    last = sum(change.t <= end for change in history)
    return [history[:length] for length in range(first, last + 1)]


def missed_given(condition, history):
    """An error, unless the operator plainly caused it. The docs do not say how plain that must be."""
    ended = any("Unfinished" not in states(change.value) for change in history if change.kind == "job")
    too_many = any(
        number > bounds(part[key])[1]
        for part in leaves(condition)
        if "pod" in part
        for key, number in pod_numbers(part, history).items()
    )
    return {"error", "fail"} if ended or too_many else {"error"}


def awaits_a_first_pod(steps, history, start):
    """Is `Gone` asked of replicas that have had no pod? Only the end of a step says what comes of that."""
    made = ever(without_strays([change for change in history if change.t <= start]), "Pod").values()
    parts = (part for step in steps for part in leaves(parts_of(step)[1]))
    return any(part.get("phase") == "Gone" and not pods_of(made, replicas(part["pod"])) for part in parts)


def leaves(condition):
    yield condition
    for each in [*condition.get("anyOf", []), *condition.get("allOf", []), *filter(None, [condition.get("not")])]:
        yield from leaves(each)


def step_verdicts(step, history, start):
    """The verdicts allowed, when the step ends, and whether its window had to be watched to the end."""
    verb, condition, length = parts_of(step)
    end = start + length
    seen = moments(history, start, end)
    values = [claim(step, moment) for moment in seen]
    if verb in ("always", "never"):
        return {{True: "pass", False: "fail", None: "error"}[every(values)]}, end, True
    if True in values:
        return {"pass"}, max(start, seen[values.index(True)][-1].t), False
    if values[-1] is None:
        return {"error"}, end, True
    return missed_given(condition, seen[-1]) if verb == "given" else {"fail"}, end, True


def verdicts(steps, history, start=0):
    """The verdicts allowed for a case, and when the harness closes each window, by the step's position."""
    closes = {}
    for position, step in enumerate(steps):
        allowed, start, watched = step_verdicts(step, history, start)
        if watched:
            closes[position] = start
        if allowed != {"pass"}:
            return allowed, closes
    return {"pass"}, closes
