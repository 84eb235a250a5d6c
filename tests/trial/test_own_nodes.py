import json
from types import SimpleNamespace

import pytest
from scripts import UP, plan_for

from conformance.cluster.disruption import placement, slot_of
from conformance.cluster.nodes import RACK, NodePool
from conformance.errors import InputError
from conformance.spec import workload
from conformance.spec.case import Nodes, load_case
from conformance.spec.groups import Documents
from conformance.spec.job import JobChanges
from conformance.spec.operator import Probe
from conformance.spec.render import render
from conformance.trial import windows

FAILS = {"eventually": {"job": "Failed"}}
LOSES = plan_for([UP, {"node": {"pod": "leader", "do": "lose"}}, FAILS])


def pool(workers, owned=True):
    api = SimpleNamespace(get=lambda *_, **__: {"items": [{"metadata": {"name": str(n)}} for n in range(workers)]})
    return NodePool(api, SimpleNamespace(owned=owned, scripted_node=False))


def test_a_case_gets_a_node_for_each_pod_and_a_spare():
    assert plan_for([UP, FAILS]).own_nodes is None
    assert LOSES.own_nodes.count == 2


def test_no_node_is_lent_on_a_cluster_that_the_run_did_not_create():
    assert "never touches a node" in pool(5, owned=False).cannot_lend(LOSES.own_nodes)
    assert pool(1).cannot_lend(LOSES.own_nodes).endswith("give --nodes 2")
    assert pool(2).cannot_lend(LOSES.own_nodes) is None
    assert pool(0, owned=False).cannot_lend(None) is None


def test_real_nodes_are_dealt_to_racks_and_leave_them_when_given_back():
    nodes, names, racks = pool(3), [], {}

    def patch(name, change):
        if labels := change.get("metadata", {}).get("labels"):
            racks[name] = labels[RACK]

    nodes._api.timing, nodes._patch, nodes.is_usable = LOSES.timing, patch, bool
    nodes.lend("t", Nodes(count=3, racks=2), names)
    assert [racks[name] for name in names] == ["t-0", "t-1", "t-0"]
    nodes.give_back("t", names)
    assert racks == dict.fromkeys(names)


def spec_of(plan, *more):
    job = render(plan, "main", "image", more=more).job
    documents = Documents.among([job], plan.dialect)
    return documents.read(f"{plan.groups('main')['leader'].template}.spec")


def test_placement_adds_to_what_a_step_and_the_job_ask_for():
    plan = plan_for([UP, {"exit": {"pod": "leader", "by": "oom"}}, FAILS])
    own = JobChanges(roles={"leader": {"pod": {"tolerations": [{"key": "gpu"}]}}})
    spec = spec_of(plan, own, JobChanges(roles={"leader": placement("t")}))
    assert spec["containers"][0]["resources"]["limits"] == {"memory": workload.MEMORY_LIMIT, slot_of("t"): "1"}
    assert [each["key"] for each in spec["tolerations"]][:2] == ["gpu", workload.OWN_NODE]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"exit": {"pod": "leader"}}, "'code' is missing"),
        ({"exit": {"pod": "leader", "by": "oom", "code": 1}}, "only one of 'code' and 'by'"),
        ({"image": {"pod": "leader", "do": "break"}}, "before a step 'submit: main'"),
        ({"operator": "takeLease"}, "add operator: start"),
    ],
)
def test_a_misused_step_is_refused(step, words, tmp_path):
    case = {"title": "t", "level": "core", "basis": "b", "job": {"roles": {"leader": {}}}, "steps": [FAILS, step]}
    (tmp_path / "c.yaml").write_text(json.dumps(case))
    with pytest.raises(InputError, match=words):
        load_case(tmp_path / "c.yaml", "c")


@pytest.mark.parametrize(("status", "is_slow"), [({"phase": "Seen"}, False), ({}, True)])
def test_a_neighbour_that_does_not_answer_its_probe_is_behind(status, is_slow):
    stored, deleted = {"apiVersion": "v1", "kind": "K", "metadata": {"name": "p"}, "status": status}, []
    api = SimpleNamespace(path_of=lambda *_: "/p", call=lambda *_: stored, get=lambda _: stored, delete=deleted.append)
    probe = Probe(create={"apiVersion": "v1", "kind": "K"}, answer={"status": {"phase": "Seen"}})
    neighbours = SimpleNamespace(needed_by=lambda _: [SimpleNamespace(name="n", spec=SimpleNamespace(probe=probe))])
    setup = SimpleNamespace(neighbours=neighbours)
    sentinel = SimpleNamespace(canary=SimpleNamespace(namespace="c"))
    trial = SimpleNamespace(api=api, setup=setup, plan=LOSES, sentinel=sentinel, timing=LOSES.timing, keep_up=bool)
    complaint = windows.slow_neighbour(trial, 0)
    assert (bool(complaint), deleted) == (is_slow, ["/p"])
