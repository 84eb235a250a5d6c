import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.operator.faults import FaultBook, WatchFilter
from conformance.spec.actions import Fault

DELAY, CUT = Fault(resource="pods", delayWatch=600), Fault(resource="pods", cutWatch=True)


def line(version, namespace=None, **metadata):
    metadata |= {"resourceVersion": str(version)} | ({"namespace": namespace} if namespace else {})
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata}
    return json.dumps({"type": "MODIFIED" if namespace else "BOOKMARK", "object": pod}).encode() + b"\n"


def parsed(data):
    found = [json.loads(each)["object"]["metadata"] for each in data.splitlines()]
    return [(int(each["resourceVersion"]), each.get("namespace")) for each in found]


def watch(book, version):
    return WatchFilter(book, "pods", {"allowWatchBookmarks": "true", "resourceVersion": str(version)})


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["event", "event", "bookmark", "delay", "cut", "forget", "end"]), st.sampled_from("ab")
        )
    ),
    st.integers(1, 200),
)
def test_a_resuming_client_sees_every_event_once_and_in_order_for_its_namespace(steps, chunk):
    book, history, seen = FaultBook(), [], [(1, None)]
    stream = watch(book, 1)

    def send(data):
        for start in range(0, len(data), chunk):
            seen.extend(parsed(stream.feed(data[start : start + chunk])))
        if stream.cut:
            resume()

    def resume():
        nonlocal stream
        seen.extend(parsed(stream.flush()))
        stream = watch(book, position := seen[-1][0])
        send(b"".join(line(*event) for event in history if event[0] > position))

    for version, (step, namespace) in enumerate(steps, 2):
        if step == "event":
            history.append((version, namespace))
            send(line(version, namespace))
        elif step == "bookmark":
            send(line(version))
        elif step == "forget":
            book.forget(namespace)
        elif step == "end":
            resume()
        else:
            book.arm(namespace, DELAY if step == "delay" else CUT, "pods")
    resume()
    for namespace in "ab":
        assert [each for each in seen if each[1] == namespace] == [each for each in history if each[1] == namespace]


def test_a_cut_watch_is_never_empty():
    book = FaultBook()
    book.arm("a", CUT, "pods/status")
    stream = watch(book, 7)
    assert (parsed(stream.feed(line(9, "a"))), stream.cut) == ([(7, None)], True)


@pytest.mark.parametrize(("fault", "then"), [(DELAY, []), (CUT, [(9, None)])])
def test_a_fault_waits_for_the_end_of_a_streaming_list(fault, then):
    book = FaultBook()
    stream = WatchFilter(book, "pods", {"sendInitialEvents": "true", "allowWatchBookmarks": "true"})
    assert stream.feed(first := line(5, "b")) == first
    book.arm("a", fault, "pods")
    rest = line(3, "a") + line(8) + line(4, "a") + line(9, annotations={"k8s.io/initial-events-end": "true"})
    assert (stream.feed(rest), book.hits("a")) == (rest, [])
    assert (parsed(stream.feed(line(10, "a"))), len(book.hits("a"))) == (then, 1)
