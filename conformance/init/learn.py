"""Learning from the operator: which way of writing a job it takes, and how it tells what became of one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from conformance.errors import InfrastructureError
from conformance.init import status
from conformance.init.draft import Draft
from conformance.init.sample import ROLE
from conformance.init.shape import Shape
from conformance.rehearsal.play import Fact, Play, Stage, facts_in
from conformance.spec import paths
from conformance.spec.dialect import Dialect
from conformance.spec.dialect_checks import plain_job
from conformance.spec.job import LEADER, WORKER, Job, Policy, Role

_MOST_EXTRAS = 6  # of the sample's optional fields that are each tried alone
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")

Drafter = Callable[[Shape], Draft]


def dialect_of(draft: Draft) -> Dialect:
    return Dialect.model_validate(draft.data())


def learn(stage: Stage, shapes: list[Shape], drafted: Drafter) -> Draft:
    shape = _accepted(stage, shapes, drafted)
    return _Lesson(stage, shape, drafted).learnt()


def _accepted(stage: Stage, shapes: list[Shape], drafted: Drafter) -> Shape:
    """Finds the fullest set of roles, with the least of the sample's other fields, that gets the right pods."""
    usual, extras = shapes[-1].extras, [each.path for each in shapes[-1].optional() if not each.required]
    others = dict.fromkeys(
        [(), *((*usual, each) for each in extras[:_MOST_EXTRAS] if each not in usual), tuple(extras)]
    )
    fields = [(shape, len(shape.counts(WORKER))) for shape in shapes]  # a count past these has no field for replicas
    # A job that lacks a field of the sample can crash the operator, so those are tried last.
    for tried in (
        [replace(shape, extras=usual, count=count) for shape, most in fields for count in range(most or 1)],
        [
            replace(shape, extras=kept, count=count)
            for shape, most in fields
            for kept in dict.fromkeys([usual, *others])
            for count in dict.fromkeys((0, most))
        ],
    ):
        plays = [stage.submit(dialect, plain_job(dialect)) for dialect in map(dialect_of, map(drafted, tried))]
        stage.await_pods(plays, enough=plays[0])
        stage.rest()  # for any pods that are too many
        if working := [shape for shape, play in zip(tried, plays, strict=True) if play.is_up]:
            return working[0]
    raise InfrastructureError(f"no job that was made from the sample got its pods; {stage.why_not_up(plays[-1])}")


class _Lesson:
    """Plays one job for each question, all side by side."""

    def __init__(self, stage: Stage, shape: Shape, drafted: Drafter) -> None:
        self._stage, self._shape, self._drafted = stage, shape, drafted
        values, base = shape.restart_values(), dialect_of(drafted(shape))
        self._good = stage.submit(base, plain_job(base))
        keys = () if base.one_role else (LEADER, WORKER)
        self._alone = {key: stage.submit(base, Job(roles={key: Role()})) for key in keys}
        held = plain_job(base).model_copy(update={"policy": Policy(suspend=True)})
        self._held = [stage.submit(base, held)] if "suspend" in base.policy else []
        limits = (False, True) if shape.limits else (False,)
        self._never = {(word, each): self._failing("Never", word, each) for each in limits for word in values["Never"]}
        self._retried = {word: self._failing("OnFailure", word, False) for word in values["OnFailure"]}

    def _draft(self, policy: str, word: str, limited: bool) -> Draft:
        draft = self._drafted(replace(self._shape, limited=limited))
        line = draft.lines["restartPolicies", policy]
        line.value = paths.merged(line.value, {"value": None if word == policy else word})
        return draft

    def _failing(self, policy: str, word: str, limited: bool) -> Play:
        dialect = dialect_of(self._draft(policy, word, limited))
        return self._stage.submit(dialect, plain_job(dialect, restartPolicy=policy))

    def learnt(self) -> Draft:
        stage, good, failing = self._stage, self._good, [*self._never.values(), *self._retried.values()]
        stage.await_pods([good, *failing, *self._alone.values()])
        stage.rest()
        if not good.is_up:
            raise InfrastructureError(f"the job that had run did not run again; {stage.why_not_up(good)}")
        owners = stage.owners(good)
        for play in (good, *failing):
            stage.end(play, int(play is not good))
        stage.await_ends([good, *failing], lambda play: _ends(play.facts))
        stage.rest()
        final = {key: play for key, play in self._never.items() if _news(play) and not play.has_retried}
        # An operator that retries after a pause may have said something by now, though not that the job has failed.
        (word, limited), bad = min(final.items(), key=lambda each: not _ends(each[1].facts), default=(("", True), None))
        draft = self._draft("Never", word or self._shape.restart_values()["Never"][0], limited)
        if bad is None:
            advice = "`set` here the fields that turn retries off, and shorten any delay before a job fails."
            draft.lines["restartPolicies", "Never"].note = f"TODO: a job whose pods failed did not end; {advice}"
        self._on_failure(draft)
        for key, play in self._alone.items():
            if not play.is_up:
                draft.put("roles", LEADER if key == WORKER else WORKER, "required", value=True)
        if owners is None:
            draft.put(
                "owners",
                value=[],
                note="CHECK: its pods have no chain of owners up to the job, so cases cannot find them.",
            )
        elif owners:
            draft.put("owners", value=[each.to_json() for each in owners])
        self._states(draft, bad)
        _marks(draft, good)
        _numbers(draft, good, bad)
        return draft

    def _on_failure(self, draft: Draft) -> None:
        line = draft.lines["restartPolicies", "OnFailure"]
        word, play = next((each for each in self._retried.items() if each[1].has_retried), ("", None))
        if play is None:
            line.on, line.note = (
                False,
                "TODO: no failed pod was seen to be retried; `set` here the fields that ask for it.",
            )
            return
        replaces = not any(pod.restarts for pod in play.made.values())
        line.value = paths.merged({}, {"value": None if word == "OnFailure" else word, "replacesPod": replaces or None})

    def _states(self, draft: Draft, bad: Play | None) -> None:
        good, running = self._good, set(facts_in(self._good.running.get("status")))
        failed = bad.facts if bad else set()
        everything = _ever([*self._never.values(), *self._retried.values()])
        news = {
            "Succeeded": good.facts - running - everything,
            "Failed": failed - running - _ever([good]),
            "Running": running,
            "Suspended": {fact for play in self._held for fact in play.facts} - running,
            "Restarting": everything,
        }
        ending = {path for path, _ in news["Succeeded"]}
        unnamed = {state: status.phases(news[state]) for state in ("Succeeded", "Failed")}
        unnamed |= {
            state: status.phases(each for each in news[state] if each[0] in ending)
            for state in ("Running", "Suspended")
        }
        for state, facts in news.items():
            if found := status.named(state, facts) or unnamed.get(state):
                status.put_state(draft, state, found[0])
            elif line := draft.lines.get(("states", state)):
                line.note = f"TODO: a guess, as no job was seen to become {state}."


def _ends(facts: set[Fact]) -> bool:
    return bool(status.named("Succeeded", facts) or status.named("Failed", facts))


def _news(play: Play) -> list[Fact]:
    return status.phases(play.news) if play.told else []


def _ever(plays: Iterable[Play]) -> set[Fact]:
    return {fact for play in plays for job in play.history for fact in facts_in(job.get("status"))}


def _marks(draft: Draft, play: Play) -> None:
    """Learns the labels of a job's pods, and where a pod has its index."""
    pods, name = play.told, play.job["metadata"]["name"]
    labels = {pod.uid: pod.raw["metadata"].get("labels", {}) for pod in pods}
    if keys := [key for key in labels[pods[0].uid] if all(each.get(key) == name for each in labels.values())]:
        draft.put("selectors", "job", value={max(keys, key=lambda key: ("/" in key, "name" in key)): "${name}"})
    workers = [pod for pod in pods if pod.role == WORKER]
    for pod in (each for each in pods if each.role == LEADER):
        own = {key: text for key, text in labels[pod.uid].items() if text.isalpha() and "role" in key}
        if primary := {
            key: text for key, text in own.items() if all(labels[each.uid].get(key) != text for each in workers)
        }:
            draft.put("selectors", "primary", value=primary)
    marks = [pod.raw["metadata"].get("annotations", {}) | labels[pod.uid] for pod in workers]
    draft.lines.pop(("index",), None)
    if keys := [key for key in marks[0] if {each.get(key) for each in marks} == {"0", "1"}]:
        draft.put("index", value={"keys": keys[:1]})
    elif {pod.name.rpartition("-")[2] for pod in workers} == {"0", "1"}:
        draft.put("index", value={"fromName": True})


def _numbers(draft: Draft, good: Play, bad: Play | None) -> None:
    """Learns the times and the counters, and the operator's own name if it fills that in."""
    role = good.groups[WORKER].name
    jobs = [good.running, good.job, *(bad.history if bad else ())]
    found = [each for job in jobs for each in paths.leaves(job.get("status") or {}, ("status",))]
    spelt = [
        (".".join(ROLE if part == role else str(part) for part in at), value)
        for at, value in found
        if all(str(part).isidentifier() for part in at)
    ]
    for name in ("startTime", "completionTime"):
        draft.lines.pop(("times", name), None)
    times = [path for path, value in spelt if _TIME.fullmatch(str(value))]
    status.put_numbers(draft, times, [path for path, value in spelt if isinstance(value, int)])
    dialect = dialect_of(draft)
    ends = [dialect.states[end].path.removesuffix(".status") + ".lastTransitionTime" for end in ("Succeeded", "Failed")]
    if paths.read(good.job, ends[0]):  # for an end that has no time of its own
        own = dialect.times.get("completionTime", [])
        draft.put("times", "completionTime", value=own[0] if own else ends)
    if manager := "managedBy" in dialect.policy and paths.read(good.job, dialect.policy["managedBy"]):
        draft.put("ownManager", value=manager)
