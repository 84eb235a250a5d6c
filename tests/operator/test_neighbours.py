import re
from types import SimpleNamespace

import pytest

from conformance import bundled
from conformance.cli.app import flags_in
from conformance.errors import InputError
from conformance.operator.binary import crds_of
from conformance.operator.model import Neighbours
from conformance.operator.selection import Build, select
from conformance.operator.start import check
from conformance.spec.case import load_case
from conformance.spec.dialect import load_dialect
from conformance.spec.operator import OperatorSpec, load_operator, neighbour_file
from conformance.spec.plan import plans
from conformance.suite.selection import options_for_run


def running(name, is_ours=True):
    return SimpleNamespace(name=name, spec=load_operator(str(neighbour_file(name))), is_ours=is_ours)


def beside(operator, *neighbours):
    return Neighbours(SimpleNamespace(spec=load_operator(operator)), neighbours)


def plan(case, dialect):
    return next(plans(load_case(bundled.CASES / f"{case}.yaml", case), load_dialect(dialect)))


def test_each_neighbour_takes_the_flags_that_name_it_and_leaves_the_default_operator():
    flags = "--with kueue@v1 --source kueue=/k --binary kueue=/b --with volcano --binary volcano-controller=/c"
    settings = options_for_run(flags_in(flags.split()))
    operator, (kueue, volcano) = settings.operator, settings.operator.neighbours.values()
    assert (operator.operator, operator.sources, operator.binaries) == ("kubernetes-job", (), ())
    assert (kueue.operator[-14:], kueue.sources, kueue.binaries) == ("/kueue.yaml@v1", ("/k",), ("/b",))
    assert volcano.binaries == ("volcano-controller=/c",)
    assert " ".join(settings.flags).endswith("--with kueue@v1 --with volcano")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--with kueu", "did you mean 'kueue'?"),
        ("--with kueue --with kueue@v1", "names kueue twice"),
        ("--with kueue@", "--with kueue@: '' is not a version"),
        ("--with kueue", "needs --binary kueue=FILE and --source kueue=DIR"),
        ("--with kueue --binary kueue=/bin/sh", "name that with --source kueue=DIR"),
        ("--with kueue --cluster kind", "give kueue@VERSION or --source kueue=DIR"),
        ("--with volcano --operator volcano@v1", "that is the operator under test"),
        ("--nodes 2", "--nodes needs --cluster kind"),
    ],
)
def test_a_mistake_is_refused_before_a_cluster_starts(flags, words):
    with pytest.raises(InputError, match=re.escape(words)):
        settings = options_for_run(flags_in(flags.split()))
        check(settings.operator, settings.cluster)


def test_the_operator_is_told_of_its_gang_scheduler():
    def args(*flags):
        options = options_for_run(flags_in(["--cluster=kind", "--operator=mpi-operator@v1", *flags])).operator
        spec = select(options, "kind", may_be_installed=False).spec
        return {*spec.install.optional_args} & {*spec.processes[0].optional_args}

    assert args("--with=volcano@v1") - args() == {"--gang-scheduling=volcano"}


QUEUE, READY, GANG = "queue/end-frees-quota", "queue/unready-job-is-evicted", "gang/all-pods-or-none"
ALPHA = "jobset/restart-job-can-be-free"


@pytest.mark.parametrize(
    ("neighbours", "case", "dialect", "lack"),
    [
        (beside("jobset"), QUEUE, "jobset", ("it needs --with kueue", True)),
        (beside("jobset", running("kueue")), QUEUE, "jobset", None),
        (beside("volcano", running("kueue")), QUEUE, "volcano-job", ("kueue does not support volcano-job", False)),
        (beside("trainer"), GANG, "trainjob", ("it needs --with coscheduling or --with volcano", True)),
        (beside("jobset"), ALPHA, "jobset", ("it needs --operator jobset-alpha", True)),
        (beside("jobset-alpha"), ALPHA, "jobset", None),
        (beside("volcano"), GANG, "volcano-job", None),
        (beside("jobset", running("kueue")), READY, "jobset", None),
        (
            beside("jobset", running("kueue", is_ours=False)),
            READY,
            "jobset",
            ("it needs kueue to be started by the run, with the settings for 'pods-ready-timeout'", True),
        ),
    ],
)
def test_a_case_says_which_flag_brings_its_neighbour(neighbours, case, dialect, lack):
    assert neighbours.lacks(plan(case, dialect)) == lack


def test_only_a_case_that_needs_the_neighbour_opts_in():
    neighbours = beside("trainer", running("volcano"))
    assert "runtime:spec.podGroupPolicy.volcano" in neighbours.fields(plan(GANG, "trainjob"))
    assert neighbours.fields(plan("success/single-replica", "trainjob")) == {}


def test_a_patch_is_merged_into_its_crd(tmp_path):
    for name, spec in (("a", "{group: g}"), ("b", "{conversion: {strategy: Webhook}}")):
        (tmp_path / name).write_text(f"{{kind: CustomResourceDefinition, metadata: {{name: x}}, spec: {spec}}}")
    spec = OperatorSpec(name="x", dialects=["job"], processes=[{"name": "x", "crds": ["a", "b"]}])
    [crd] = crds_of(spec, Build(sources={"x": tmp_path}))
    assert crd["spec"] == {"group": "g", "conversion": {"strategy": "Webhook"}}
