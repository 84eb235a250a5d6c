"""Finding panics in an operator's log, in the forms that Go's libraries give them."""

import json
from types import SimpleNamespace

import pytest

from conformance.kube.rest import ApiError
from conformance.operator.component import Component
from conformance.operator.panics import PanicLog
from conformance.operator.pods import LogTail
from conformance.spec.operator import Process

MINE, OTHER = "conformance-run-0001", "conformance-run-00010"
NIL = "runtime error: invalid memory address or nil pointer dereference"
STACK = """goroutine 7 [running]:
k8s.io/apimachinery/pkg/util/runtime.logPanic({0x1, 0x2})
\t/go/runtime.go:134 +0xbc
panic({0x3?, 0x4?})
\t/go/panic.go:860 +0x13a
runtime.panicmem(...)
\t/go/panic.go:262
example.org/widgets/plugins.(*Plugin).build(0x5?, {0x6, 0x0})
\t/home/me/widgets/plugin.go:285 +0xc3
"""
FOUND = {
    "text": NIL,
    "site": "plugins.(*Plugin).build",
    "stack": ["example.org/widgets/plugins.(*Plugin).build at plugin.go:285"],
}


def as_json(message, **fields):
    return json.dumps({"level": "error", "msg": message, **fields}, separators=(",", ":")) + "\n"


def as_console(message, **fields):
    return f"2026-01-01T00:00:00Z\tERROR\t{message}\t{json.dumps(fields)}\n"


def recovered(namespace=MINE, form=as_json, stack=STACK):
    observed = form("Observed a panic", namespace=namespace, panic=NIL, stacktrace=stack)
    return observed + form("Reconciler error", namespace=namespace, error=f"panic: {NIL} [recovered]")


UNNAMED = f'E0101 00:00:00.1 7 runtime.go:79] Observed a panic: "nil pointer dereference" ({NIL})\n{STACK}'
IN_KLOG = f'E0101 00:00:00.1 7 panic.go:262] "Observed a panic" panic="{NIL}" namespace="{MINE}" stacktrace=<\n'
IN_KLOG += "".join(f"\t{line}\n" for line in STACK.splitlines()) + " >\n"
IN_A_HANDLER = f"2026/01/01 00:00:00 http: panic serving 127.0.0.1:4000: {NIL}\n{STACK}"
CRASH = f"panic: {NIL} [recovered]\n\tpanic: {NIL}\n\n{STACK}"


def log_of(*chunks):
    """Each look gets one more chunk."""
    left = iter(chunks)
    return PanicLog(lambda: {"manager": next(left, "")}, "run")


@pytest.mark.parametrize(
    "text",
    [
        recovered() * 3,
        recovered(form=as_console),
        recovered(f"{MINE}-other"),
        UNNAMED + as_console("Reconciler error", namespace=MINE, error=f"panic: {NIL} [recovered]"),
        IN_KLOG,
    ],
)
def test_a_panic_goes_to_the_trial_that_it_names(text):
    log = log_of(text)
    assert (log.take(OTHER, 0), log.take(MINE, 0), log.untied()) == ([], [FOUND], [])


@pytest.mark.parametrize("text", [UNNAMED, IN_A_HANDLER, recovered("conformance-run-canary-0"), recovered(OTHER)])
def test_one_that_no_trial_has_is_told(text):
    log = log_of(text)
    assert log.take(MINE, 0) == []
    [problem] = log.untied()
    assert FOUND["site"] in problem
    assert problem.endswith(NIL)


@pytest.mark.parametrize(("stack", "problems"), [(STACK, 0), (STACK.replace("build", "remove"), 1)])
def test_one_after_its_trial_is_news_only_if_it_is_another(stack, problems):
    log = log_of(recovered(), recovered(stack=stack))
    assert (log.take(MINE, 0), len(log.untied())) == ([FOUND], problems)


@pytest.mark.parametrize(
    "chunks",
    [
        [UNNAMED + CRASH],
        [as_console(f"Observed a panic in reconciler: {NIL}", namespace=MINE), CRASH],
        [recovered("somebody-elses")],
        [as_json("Reconciler error", namespace=MINE, error=f"webhook denied the request: panic: {NIL} [recovered]")],
        [as_json("Reconciling", namespace=MINE, name="panic")],
    ],
)
def test_what_is_no_recovered_panic_of_the_run(chunks):
    log = log_of(*chunks)
    assert (log.take(MINE, 0), log.untied()) == ([], [])


def test_a_webhook_may_choke_on_the_harnesss_probe():
    log = log_of("", IN_A_HANDLER.replace("build", "admit") + recovered())
    with log.probing():
        pass
    assert (log.take(MINE, 0), log.untied()) == ([FOUND], [])


def test_a_log_that_cannot_be_read_acquits_nobody():
    assert PanicLog(lambda: None, "run").take(MINE, 0) is None


def test_a_binarys_log_is_read_once_and_in_whole_lines(tmp_path):
    (log := tmp_path / "operator.log").write_text("an earlier run\n")
    component = Component(Process(name="manager"), tmp_path / "manager", log, "127.0.0.1", {}, {})
    read = []
    for text in ("one\ntw", "o\n", ""):
        with log.open("a") as file:
            file.write(text)
        read.append(component.new_lines())
    assert read == ["one\n", "two\n", ""]


class Kubelet:
    def __init__(self):
        self.attempts, self.sent, self.error = [[]], 0, None

    def log(self, second, text):
        self.attempts[-1].append(f"2026-01-01T00:00:{second:012.9f}Z {text}\n")

    def get(self, path, **query):
        status = {"containerStatuses": [{"name": "manager", "restartCount": len(self.attempts) - 1}]}
        metadata = {"name": "pod", "namespace": "n", "ownerReferences": [{"name": "widgets-abc"}]}
        return {"items": [{"metadata": metadata, "status": status}]}

    def raw(self, method, path, query):
        if self.error:
            raise self.error
        lines = self.attempts[-2 if query["previous"] == "true" else -1]
        self.sent = len(lines := [each for each in lines if each[:19] >= query.get("sinceTime", "")[:19]])
        return "".join(lines).encode()


@pytest.fixture
def pod():
    deployment = {"metadata": {"name": "widgets", "namespace": "n"}, "spec": {"selector": {}}}
    return SimpleNamespace(kubelet=(kubelet := Kubelet()), tail=LogTail(kubelet, deployment, "manager"))


def test_a_pods_log_is_read_once_even_across_a_restart(pod):
    pod.kubelet.log(1, "old")
    pod.kubelet.log(2.1, "same")
    assert pod.tail.new_lines() == {"pod": "old\nsame\n"}
    pod.kubelet.log(2.2, "same")
    assert (pod.tail.new_lines(), pod.kubelet.sent) == ({"pod": "same\n"}, 2)
    pod.kubelet.log(3, "last words")
    pod.kubelet.attempts.append([])
    pod.kubelet.log(4, "again")
    assert [pod.tail.new_lines() for _ in range(2)] == [{"pod": "last words\nagain\n"}, {"pod": ""}]


def test_a_pods_log_may_be_forbidden(pod):
    pod.kubelet.error = ApiError("GET log", 403, "forbidden")
    assert (pod.tail.new_lines(), "403" in pod.tail.trouble) == (None, True)
