"""The one watch loop and the one way to wait, against an API server that follows a script."""

import json
import threading
from dataclasses import replace
from unittest.mock import Mock

import pytest
import urllib3

from conformance.errors import InfrastructureError
from conformance.kube import waiting
from conformance.kube.rest import ApiError, is_transient
from conformance.kube.waiting import require, retry, until
from conformance.kube.watch import Watch, watch_list
from conformance.spec.timing import USUAL

BREAK = urllib3.exceptions.ProtocolError("connection broken")
EXPIRED = b'{"type": "ERROR", "object": {"code": 410, "message": "too old"}}\n'
QUIET = object()


def item(version, uid="a"):
    return {"metadata": {"uid": uid, "resourceVersion": str(version)}}


def event(kind, version, uid="a"):
    return json.dumps({"type": kind, "object": item(version, uid)}).encode() + b"\n"


class Connection:
    def __init__(self, chunks):
        self.chunks, self.ended = chunks, threading.Event()
        self.shutdown = self.close = self.ended.set

    def stream(self, amt):
        for chunk in self.chunks:
            if chunk is QUIET:
                self.ended.wait()
            elif isinstance(chunk, Exception):
                raise chunk
            else:
                yield chunk


class Server:
    """Each connection is an error or a list of chunks, and the last one stays open. List N has the version N00."""

    timing = replace(USUAL, tick=0.001)

    def __init__(self, *connections):
        self.script, self.lists, self.queries, self.seen = [*connections, [QUIET]], [], [], []

    def get(self, path, **query):
        self.lists.append(query)
        return {"items": [item(len(self.lists))], "metadata": {"resourceVersion": f"{len(self.lists)}00"}}

    def open(self, method, path, query, read_seconds):
        self.queries.append(query)
        if isinstance(step := self.script.pop(0), Exception):
            raise step
        self.connection = Connection(step)
        return self.connection

    def watch(self, **options):
        def on_event(kind, each):
            self.seen.append(f"{kind} {each['metadata']['resourceVersion']}")

        callbacks = {"on_list": lambda _: self.seen.append("list"), "on_event": on_event}
        return Watch(self, "/pods", on_gap=lambda gap: self.seen.append(gap.cause), **callbacks | options).start()

    def versions(self):
        return [each["resourceVersion"] for each in self.queries]


def has_ended():
    return until(lambda: not any(each.name == "watch /pods" for each in threading.enumerate()), 10)


def test_it_resumes_from_the_last_whole_event_or_bookmark_with_no_gap():
    first, cut = event("ADDED", 101), event("MODIFIED", 106)
    server = Server([first[:9], first[9:] + event("BOOKMARK", 105), cut[:9], BREAK], ApiError("GET", 429, ""), [cut])
    watch = server.watch(selector="a=b")
    assert until(lambda: not server.script, 10)
    watch.close()
    assert has_ended() and server.connection.ended.is_set()
    assert (server.seen, server.versions()) == (["list", "ADDED 101", "MODIFIED 106"], ["100", "105", "105", "106"])
    assert all(each["labelSelector"] == "a=b" for each in server.lists + server.queries)
    assert all(each["allowWatchBookmarks"] == "true" for each in server.queries)


@pytest.mark.parametrize(
    ("connections", "options", "cause"),
    [
        ([[EXPIRED]], {}, "expired"),
        ([[], ApiError("GET", 410, "too old")], {}, "expired"),
        ([[], ApiError("GET", 403, "forbidden")], {}, "failed"),
        ([[b"not JSON\n"]], {}, "failed"),
        ([[event("ADDED", 101)]], {"on_event": Mock(side_effect=OSError)}, "failed"),
        ([[BREAK], ApiError("GET", 0, ""), [event("ADDED", 101)]], {"longest_break": 0.1}, "late"),
    ],
)
def test_it_tells_of_a_gap_and_ends(connections, options, cause):
    server = Server(*connections)
    server.watch(**options)
    assert has_ended() and server.connection.ended.is_set()
    assert server.seen == ["list", cause]


def test_with_relist_it_tells_of_a_gap_and_lists_again():
    server = Server([EXPIRED], [event("ADDED", 201), QUIET])
    watch = server.watch(relist=True, list_limit=1)
    assert until(lambda: server.seen == ["list", "expired", "list", "ADDED 201"], 10)
    watch.close()
    assert has_ended() and (server.versions(), server.lists) == (["100", "200"], [{"limit": 1}] * 2)


def test_a_refusal_at_the_start_is_raised():
    with pytest.raises(ApiError, match="403"):
        Server(ApiError("GET", 403, "forbidden")).watch()


def test_a_watched_list_shows_every_state_and_outlives_a_refusal():
    server, states = Server(ApiError("GET", 403, ""), [event("ADDED", 7, "b"), event("DELETED", 8, "b"), QUIET]), []
    watch = watch_list(server, "/pods", states.append)
    assert until(lambda: states == [[item(1)], [item(2)], [item(2), item(7, "b")], [item(2)]], 10)
    watch.close()
    assert has_ended()


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(waiting, "time", Mock(monotonic=lambda: sum(slept), sleep=slept.append))
    return slept


def test_a_wait_that_runs_out_says_for_what_and_for_how_long(pauses):
    with pytest.raises(InfrastructureError, match=r"^no pod came in 30 s: no quota$"):
        require(lambda: False, 30, "no pod came", lambda: "no quota")
    assert 30 <= sum(pauses) <= 30.5


def test_a_retry_heeds_retry_after_and_its_deadline(pauses):
    assert retry(Mock(side_effect=[ApiError("GET", 429, "", retry_after=3), "done"]), is_transient, 10) == "done"
    for error in (ApiError("GET", 429, "", retry_after=11), ApiError("GET", 404, "")):
        with pytest.raises(ApiError):
            retry(Mock(side_effect=error), is_transient, 10)
    assert pauses == [3]
