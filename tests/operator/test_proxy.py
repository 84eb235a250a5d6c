import json
import queue
import threading
from contextlib import suppress

import pytest
import urllib3

from conformance.kube.client import Api
from conformance.kube.rest import APPLY_PATCH, MERGE_PATCH, ApiError, resource_path
from conformance.kube.waiting import until
from conformance.operator.proxy import FaultProxy
from conformance.spec.actions import Fault

pytestmark = pytest.mark.cluster

ALL = resource_path("v1", "configmaps")


@pytest.fixture
def proxy(api):
    with FaultProxy(api) as proxy:
        yield proxy


@pytest.fixture
def connect(proxy, tmp_path):
    def connect(under_test=True, token=None):
        kubeconfig = proxy.kubeconfig("client", under_test)
        user = kubeconfig["users"][0]["user"]
        user["token"] = token or user["token"]
        (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
        return Api(tmp_path / "kubeconfig")

    return connect


def arm(proxy, namespace, resource="configmaps", **fault):
    proxy.arm(namespace, Fault(resource=resource, **fault), resource)


def maps(namespace, name=None):
    return resource_path("v1", "configmaps", namespace, name)


def create(client, namespace, name):
    return json.loads(client.open("POST", maps(namespace), {"metadata": {"name": name}}).data)


def refusal(attempt, *args, **keywords):
    with pytest.raises(ApiError) as caught:
        attempt(*args, **keywords)
    assert caught.value.retry_after == 0
    return caught.value.status


class Watch:
    """Of the ConfigMaps named `map-*`; None marks the end of the stream."""

    def __init__(self, client, version=None, **query):
        self.version = version or client.get(ALL)["metadata"]["resourceVersion"]
        self.stream = client.open("GET", ALL, query={"watch": "true", "resourceVersion": self.version, **query})
        self._names = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(urllib3.exceptions.HTTPError):
            for line in self.stream:
                metadata = json.loads(line)["object"]["metadata"]
                self.version = metadata["resourceVersion"]
                if metadata.get("name", "").startswith("map-"):
                    self._names.put(metadata["name"].removeprefix("map-"))
        self._names.put(None)

    def take(self, count):
        return [self._names.get(timeout=30) for _ in range(count)]


def test_another_token_gets_nothing(connect):
    assert refusal(connect(token="guess").get, ALL) == 401


@pytest.mark.parametrize("status", [409, 429, 500])
def test_a_rejection_hits_only_its_namespace_verb_and_client(api, proxy, connect, new_namespace, status):
    client, ours, theirs = connect(), new_namespace(), new_namespace()
    arm(proxy, ours, reject="delete")
    arm(proxy, ours, reject="create", status=status, times=2)
    create(client, theirs, "a")
    create(connect(under_test=False), ours, "helper")
    assert [refusal(create, client, ours, "a") for _ in range(2)] == [status, status]
    assert api.find(maps(ours, "a")) is None
    create(client, ours, "a")
    assert [(hit.fault, hit.text) for hit in proxy.hits(ours)] == [(1, f"rejected POST configmaps with {status}")] * 2
    assert (proxy.calls(ours), proxy.hits(theirs)) == ({"POST configmaps": 3}, [])
    proxy.forget(ours)
    client.delete(maps(ours, "a"))


def test_a_status_is_a_resource_of_its_own(proxy, connect, new_namespace):
    client, namespace = connect(), new_namespace()
    quotas = resource_path("v1", "resourcequotas", namespace)
    client.call("POST", quotas, {"metadata": {"name": "q"}})
    arm(proxy, namespace, "resourcequotas/status", reject="update", status=409)
    client.call("PATCH", f"{quotas}/q", {}, content_type=MERGE_PATCH)
    assert refusal(client.call, "PATCH", f"{quotas}/q/status", {}, content_type=MERGE_PATCH) == 409


def test_applying_a_missing_object_is_a_create(proxy, connect, new_namespace):
    client, namespace = connect(), new_namespace()
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}
    request = ("PATCH", maps(namespace, "a"), body, {"fieldManager": "test"}, APPLY_PATCH)
    arm(proxy, namespace, reject="update", status=409)
    arm(proxy, namespace, loseReply="create")
    assert [refusal(client.call, *request) for _ in range(2)] == [504, 409]


def test_a_reply_is_lost_only_for_a_write_that_was_applied(api, proxy, connect, new_namespace):
    client, namespace = connect(), new_namespace()
    arm(proxy, namespace, loseReply="create")
    assert refusal(create, client, namespace, "Not A Name") == 422
    assert proxy.hits(namespace) == []
    assert refusal(create, client, namespace, "a") == 504
    assert api.find(maps(namespace, "a")) and len(proxy.hits(namespace)) == 1


@pytest.mark.parametrize("ending", ["time", "forget", "end of stream"])
def test_a_delay_holds_one_namespace_in_order(api, proxy, connect, new_namespace, ending):
    ours, theirs = new_namespace(), new_namespace()
    arm(proxy, ours, delayWatch=3 if ending == "time" else 600)
    watch = Watch(connect(), timeoutSeconds=3 if ending == "end of stream" else 60)
    for namespace, name in ((ours, "1"), (ours, "2"), (theirs, "other")):
        create(api, namespace, f"map-{name}")
    assert watch.take(1) == ["other"]
    if ending == "forget":
        proxy.forget(ours)
    assert watch.take(2) == ["1", "2"]
    assert len(proxy.hits(ours)) == 1


def test_a_client_that_leaves_while_events_are_held_must_list_again(api, proxy, connect, new_namespace):
    client, ours, theirs = connect(), new_namespace(), new_namespace()
    arm(proxy, ours, delayWatch=600)
    watch = Watch(client)
    create(api, ours, "map-held")
    create(api, theirs, "map-other")
    assert watch.take(1) == ["other"]
    watch.stream.shutdown()
    assert watch.take(1) == [None]
    watch.stream.close()

    def expired():
        try:
            client.open("GET", ALL, query={"watch": "true", "resourceVersion": watch.version}).close()
        except ApiError as error:
            return error.status == 410

    assert until(expired, 10)


def test_after_a_cut_the_client_resumes_with_nothing_lost(api, proxy, connect, new_namespace):
    client, ours, theirs = connect(), new_namespace(), new_namespace()
    arm(proxy, ours, cutWatch=True)
    watch = Watch(client, allowWatchBookmarks="true")
    for namespace, name in ((theirs, "before"), (ours, "cut"), (theirs, "after")):
        create(api, namespace, f"map-{name}")
    assert watch.take(2) == ["before", None]
    assert Watch(client, watch.version).take(2) == ["cut", "after"]


def test_a_streaming_list_is_whole_and_its_watch_then_meets_faults(api, proxy, connect, new_namespace):
    """Of Events, which the API server streams with any etcd, since it keeps no cache of them."""
    client, namespace = connect(), new_namespace()
    path = resource_path("v1", "events", namespace)

    def add(name):
        api.call("POST", path, {"metadata": {"name": name}, "involvedObject": {"namespace": namespace}})

    def watch(**query):
        stream = client.open("GET", path, query={"watch": True, "allowWatchBookmarks": True, **query})
        return (json.loads(line)["object"]["metadata"] for line in stream)

    add("listed")
    arm(proxy, namespace, "events", cutWatch=True)
    stream = watch(sendInitialEvents=True, resourceVersionMatch="NotOlderThan")
    listed, end = next(stream), next(stream)
    assert (listed["name"], end["annotations"]) == ("listed", {"k8s.io/initial-events-end": "true"})
    assert proxy.hits(namespace) == []
    add("watched")
    assert next(stream) == {"resourceVersion": end["resourceVersion"]}
    with pytest.raises(urllib3.exceptions.ProtocolError):
        next(stream)
    assert next(watch(resourceVersion=end["resourceVersion"]))["name"] == "watched"


def test_protobuf_passes_except_in_watches(connect, new_namespace):
    configuration, namespace = connect().login.latest.configuration, new_namespace()
    protobuf = "application/vnd.kubernetes.protobuf"
    headers = {
        "Authorization": next(iter(configuration.api_key.values())),
        "Accept": protobuf,
        "Content-Type": protobuf,
    }
    with urllib3.PoolManager(ca_certs=configuration.ssl_ca_cert, headers=headers) as pool:
        url = configuration.host + resource_path("v1", "serviceaccounts", namespace)
        body = pool.request("GET", f"{url}/default").data
        assert body.startswith(b"k8s\0")
        assert pool.request("PUT", f"{url}/default", body=body).status == 200
        stream = pool.request("GET", f"{url}?watch=true&resourceVersion=0", preload_content=False)
        assert json.loads(next(iter(stream)))["type"] == "ADDED"
        stream.close()
