"""The judge against judge_model.py, and against laws that need no model."""

import judge_model as model
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from judge_model import SUBMITTED, Change, Job, Pod, Thing
from scripts import Script

JOB = {"roles": {"leader": {}, "worker": {"replicas": 2}}}
KINDS = ["job", "Pod", "Service", "ConfigMap"]
# Changes come 12s apart and windows last 3s more than a multiple of that, so even a third window closes 3s from both.
APART = 12
LENGTHS = [3, 15, 39, 99]
VERBS = ["given", "eventually", "always", "never"]
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
randoms = st.randoms(use_true_random=True)


def next_job(rng, history):
    job = model.the_job(history)
    if job is None:
        return None
    if rng.random() < 0.07:
        return "job", None
    finished = "Finished" in model.states(job)
    state = job.state if finished else rng.choice(["Running"] * 3 + ["Restarting", "Suspended", "Succeeded", "Failed"])
    return "job", Job(state, rng.choice([None, 0, 1, 1]))


def next_pod(rng, history):
    alive = {uid: pod for uid, pod in {c.uid: c.value for c in history if c.kind == "Pod"}.items() if pod}
    empty = [each for each in model.REPLICAS if not model.pods_of(alive.values(), [each])]
    if not alive or rng.random() < (0.5 if empty else 0.1):
        replica = rng.choice(empty or model.REPLICAS)
        return f"p{len(history)}", Pod(*replica, rng.choice(["Pending", "Running"]), owned=rng.random() > 0.1)
    uid, pod = rng.choice(list(alive.items()))
    ways = [None] if pod.terminating else [None, pod._replace(terminating=True)]
    if pod.phase == "Pending":
        ways += [pod._replace(phase="Running")] * 3
    if pod.phase == "Running":
        ways += [pod._replace(phase="Succeeded"), pod._replace(phase="Failed"), pod._replace(restarts=pod.restarts + 1)]
    return uid, rng.choice(ways)


def next_thing(rng, history, kind):
    alive = [uid for uid, thing in {c.uid: c.value for c in history if c.kind == kind}.items() if thing]
    thing = Thing(rng.choice([None, 0, 1, 1]))
    if not alive or rng.random() < 0.3:
        return f"o{len(history)}", thing
    return rng.choice(alive), rng.choice([None, thing])


def grown(rng, history, times, kinds=(*KINDS, "job", "Pod", "Pod", "Pod")):
    """The history with a change that could really come next at each of these times."""
    history = list(history)
    for t in times:
        kind = rng.choice(kinds)
        change = {"job": next_job, "Pod": next_pod}.get(kind, lambda *given, kind=kind: next_thing(*given, kind))
        if found := change(rng, history):
            history.append(Change(t, kind, *found))
    return history


def spaced(rng):
    return grown(rng, [SUBMITTED], range(APART, APART * rng.randint(2, 20), APART))


def number(rng):
    return rng.choice([rng.randint(0, 3), {"min": rng.randint(1, 3)}, {"max": rng.randint(0, 3)}, {"min": 1, "max": 2}])


def leaf(rng, kind):
    states = ["Running", "Restarting", "Suspended", "Succeeded", "Failed", "Finished", "Unfinished", "Deleted"]
    phases = ["Pending", "Running", "Running", "Succeeded", "Failed", "Active", "Terminating"]
    if kind == "job":
        ways = [{"job": rng.choice(states)}, {"job": rng.sample(states, 2)}, {"was": rng.choice(states[:5])}]
        return rng.choice([*ways, *ways, {"cel": "job.status.score == 1"}, {"cel": "'Running' in states"}])
    if kind == "Pod":
        pod = {"pod": rng.choice(["leader", "worker", "worker-0", "worker-1", "all"])}
        phase = {"phase": rng.choice(phases)}
        ways = [{}, phase, phase, {"phase": "Gone"}, {"count": number(rng)}, phase | {"count": number(rng)}]
        ways += [{"created": number(rng)}, {"attempts": number(rng)}, phase | {"created": number(rng)}]
        cel = {"cel": rng.choice(["size(pods) >= 2", "pods.exists(p, p.status.phase == 'Running')"])}
        return rng.choice([cel, *(pod | way for way in ways)])
    where = rng.choice([{}, {"where": rng.choice(list(model.WHERE))}])
    return {"object": kind} | where | rng.choice([{}, {"count": number(rng)}])


def condition(rng, kinds=(*KINDS, "job", "Pod", "Pod"), depth=2):
    way = rng.choice(["leaf", "leaf", "both", "not", "anyOf", "allOf"]) if depth else "leaf"
    if way == "leaf":
        return leaf(rng, rng.choice(kinds))
    if way == "both":
        mixed = "Service" in kinds and "Pod" in kinds and rng.random() < 0.3
        other = {"cel": "size(services) <= size(pods)"} if mixed else leaf(rng, "job") if "job" in kinds else {}
        return other | leaf(rng, rng.choice(kinds))
    if way == "not":
        return {"not": condition(rng, kinds, depth - 1)}
    return {way: [condition(rng, kinds, depth - 1) for _ in range(2)]}


def step(verb, claim, length):
    return {verb: claim, "for" if verb in ("always", "never") else "within": length}


def write(script, change):
    _, kind, uid, value = change
    if value is None:
        script.gone(uid)
    elif kind == "job":
        script.job(*filter(None, [value.state]), **({} if value.score is None else {"score": value.score}))
    elif kind == "Pod":
        more = {"deletionTimestamp": "1970-01-01T00:00:00Z"} if value.terminating else {}
        script.pod(value.phase, uid, value.role, value.index, value.restarts, "job" if value.owned else None, **more)
    else:
        spec = {} if value.size is None else {"size": value.size}
        script.object(uid, kind, metadata={"ownerReferences": [{"uid": "job"}]}, spec=spec)


def judged(steps, history, closes, start=0):
    """The judge's verdict. A `wait` ends at `start`, so that the steps can begin in the middle of a history."""
    script = Script("wait: 1s", *steps, job=JOB)
    entries = [(change.t, write, change) for change in history[1:]]
    entries += [(start, Script.act, 1), *((t, Script.close, position + 2) for position, t in closes.items())]
    for t, add, what in sorted(entries, key=lambda entry: entry[0]):
        add(script.at(t), what)
    return script.verdict()


def alone(one, history, start):
    return judged([one], history, {0: start + model.parts_of(one)[2]}, start)


@seeded
@given(randoms)
def test_the_judge_agrees_with_the_model(rng):
    history = spaced(rng)
    verbs = [*rng.choices(VERBS, k=rng.randint(0, 2)), rng.choice(VERBS[1:])]
    steps = [step(verb, condition(rng), rng.choice(LENGTHS)) for verb in verbs]
    start = rng.choice(history).t
    assume(not model.awaits_a_first_pod(steps, history, start))
    allowed, closes = model.verdicts(steps, history, start)
    assert judged(steps, history, closes, start) in allowed, (steps, history, start)


@seeded
@given(randoms)
def test_a_claim_and_its_negation_never_both_pass(rng):
    history, claim, length = spaced(rng), condition(rng), rng.choice(LENGTHS)
    start = rng.choice(history).t
    for one, opposite in (
        (step("always", claim, length), step("never", claim, length)),
        (step("always", claim, length), step("eventually", {"not": claim}, length)),
        (step("never", claim, length), step("eventually", claim, length)),
    ):
        assert {alone(one, history, start), alone(opposite, history, start)} != {"pass"}, (one, history, start)


def arrivals(burst):
    """Every order in which the watches can deliver these changes. Each kind keeps its own."""
    if not burst:
        yield []
    for kind in dict.fromkeys(change.kind for change in burst):
        first = next(change for change in burst if change.kind == kind)
        yield from ([first, *rest] for rest in arrivals([change for change in burst if change is not first]))


def reordered(rng):
    """One history, in each order of its last few changes; and a time before those."""
    calm = spaced(rng)
    start = calm[-1].t + 1
    burst = grown(rng, calm, [start + 1] * rng.randint(2, 4))[len(calm) :]
    timed = ([each._replace(t=each.t + at / 10) for at, each in enumerate(order)] for order in arrivals(burst))
    return [calm + order for order in timed], start


@seeded
@given(randoms)
def test_the_order_of_two_watches_changes_no_verdict_of_a_window(rng):
    histories, start = reordered(rng)
    tries = (step(rng.choice(["always", "never"]), condition(rng), 15) for _ in range(30))
    # Most claims do not turn on the order; prefer one that does.
    one = max(tries, key=lambda each: len({str(model.step_verdicts(each, h, start)[0]) for h in histories}))
    assume(not model.awaits_a_first_pod([one], histories[0], start))
    by_order = set().union(*(model.step_verdicts(one, history, start)[0] for history in histories))
    best = min(by_order, key=["pass", "error", "fail"].index)
    assert {alone(one, history, start) for history in histories} == {best}, (one, histories, start)


@seeded
@given(randoms)
def test_nor_of_an_eventually_about_one_kind_or_a_state_that_lasts(rng):
    histories, start = reordered(rng)
    one = step("eventually", condition(rng), 15)
    if not model.claim(one, histories[0]):
        one = step("eventually", condition(rng, [rng.choice(KINDS)]), 15)
    assert len({alone(one, history, start) for history in histories}) == 1, (one, histories, start)
