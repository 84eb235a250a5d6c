"""YAML and JSON that an object holds as text."""

import pytest
import yaml
from report.test_differential import samples, told, trial

from conformance.gate.snapshot import findings
from conformance.store.accounts import opened
from conformance.store.snapshot import read_snapshot

RUNTIME = "kind: Runtime\nmetadata:\n  name: {name}\n  resourceVersion: '{version}'\nspec:\n  nodes: {nodes}\n"
FIELD = "spec.containers[main].env[PET_NNODES]"


def holding(serial, nodes=1):
    return trial(serial, nodes=RUNTIME.format(name=f"train-{serial}", version=serial * 77, nodes=nodes))


def test_book_keeping_within_text_is_no_difference():
    assert told(samples(holding(1)), samples(holding(2))) == []


def test_a_change_within_yaml_is_named_by_its_path():
    words = f"Pod <job>-w-*, as made: {FIELD} > spec.nodes was `1`, is `2`"
    assert told(samples(holding(1)), samples(holding(2, nodes=2))) == [words]


def test_a_change_within_json_is_named_by_its_path():
    before, after = trial(nodes='{"task": {"index": 0}, "a": 1}'), trial(nodes='{"a":1,"task":{"index":1}}')
    assert told(samples(before), samples(after)) == [f"Pod <job>-w-*, as made: {FIELD} > task.index was `0`, is `1`"]


@pytest.mark.parametrize(
    "text",
    [
        "host-0 slots=1\nhost-1 slots=1\n",
        "Error: one line",
        "a: 1\na: 2\n",
        "a: &x [1]\nb: *x\n",
        "a: 1\n---\nb: 2\n",
        "? [a]\n: b\n",
        '["sh", "-c"]',
        "{}",
        "[redacted]",
        "[" * 100_000,
        "a:\n " + "- " * 5000 + "b",
    ],
    ids=lambda text: text[:20],
)
def test_other_text_stays_text(text):
    assert opened("data.x", text) == (("data.x", text),)


@pytest.mark.parametrize("versions", [[5], [5, 6, 7]])
def test_a_snapshot_that_has_the_whole_text_still_serves(tmp_path, versions):
    texts = [RUNTIME.format(name="<job>", version=each, nodes=1) for each in versions]
    pod = samples(trial())["toy", "a"].accounts[0].sections["Pod <job>-w-*"] | {FIELD: texts}
    stored = {"signals": {}, "usual": {}, "cases": {"a": {"digest": "d", "otherwise": {"Pod <job>-w-*": pod}}}}
    (file := tmp_path / "s.yaml").write_text(yaml.dump({"format": 1, "setting": {}, "dialects": {"toy": stored}}))
    assert findings(read_snapshot(file), samples(holding(2))) == []
    [found] = findings(read_snapshot(file), samples(holding(2, nodes=3)))
    assert (found.field, found.was, found.now) == (f"{FIELD} > spec.nodes", {"1"}, "3")
