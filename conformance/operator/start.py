"""Starting the operator under test and its neighbours, whichever way each comes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from conformance.cluster.local import AUDIT_LOG
from conformance.cluster.model import Cluster, Say
from conformance.errors import InputError
from conformance.operator.binary import run_binaries
from conformance.operator.component import ask, require_free_ports
from conformance.operator.created import Created
from conformance.operator.deployment import already_installed
from conformance.operator.fetching import releases_url
from conformance.operator.install import install_manifests
from conformance.operator.ledger import AuditLedger
from conformance.operator.model import Launch, Neighbours, Operator
from conformance.operator.panics import last_words
from conformance.operator.selection import Selection, select
from conformance.operator.source import shipped_rbac
from conformance.options import ClusterOptions, OperatorOptions
from conformance.spec.model import suggestion


def check(options: OperatorOptions, cluster_options: ClusterOptions) -> Selection:
    """Refuses everything that can be refused before a cluster starts."""
    kind = cluster_options.kind
    selection = select(options, kind, may_be_installed=kind == "existing" or cluster_options.name is not None)
    if selection.way == "binary":
        _check_defects(selection, options)
        for process in selection.spec.processes:
            require_free_ports(process)
            if not options.user_rights:
                shipped_rbac(process, selection.build.sources.get(process.name))
    if options.releases:
        releases_url(options.releases)
    for neighbour in options.neighbours.values():
        check(neighbour, cluster_options)
    return selection


@contextmanager
def open_operator(options: OperatorOptions, cluster: Cluster, run_id: str, logs: Path, say: Say) -> Iterator[Operator]:
    """Yields a started operator. What was installed for it is removed afterwards."""
    selection = select(options, cluster.kind, may_be_installed=not cluster.owned)
    logs.mkdir(parents=True, exist_ok=True)
    if selection.way == "built-in":
        built_in = Operator(selection, cluster.kubernetes_version, "it is built into the control plane")
        built_in.settings = list(cluster.tuning)
        if selection.spec.client and cluster.private and (cluster.private / AUDIT_LOG).exists():
            built_in.ledger = AuditLedger(cluster.private / AUDIT_LOG, selection.spec.client)
        yield built_in
        return
    start = {"installed": already_installed, "manifests": install_manifests, "binary": run_binaries}[selection.way]
    with start(Launch(selection, options, cluster, Created(cluster.connect(), run_id), logs, say)) as operator:
        for caution in operator.cautions:
            say(f"Warning: {caution}")
        yield operator


@contextmanager
def open_all(options: OperatorOptions, cluster: Cluster, run_id: str, logs: Path, say: Say) -> Iterator[Neighbours]:
    """Starts the operator and its neighbours. A neighbour whose CRDs the operator needs comes first."""

    def starts_first(neighbour: OperatorOptions) -> bool:
        return select(neighbour, cluster.kind, may_be_installed=not cluster.owned).spec.starts_first

    first = list(filter(starts_first, options.neighbours.values()))
    order = [*first, options, *(each for each in options.neighbours.values() if each not in first)]
    with ExitStack() as stack:
        started = [stack.enter_context(open_operator(each, cluster, run_id, logs, say)) for each in order]
        yield Neighbours(started.pop(len(first)), started)


def _check_defects(selection: Selection, options: OperatorOptions) -> None:
    main = selection.spec.processes[0]
    if not (options.defects and main.defects):
        return
    answer = ask(selection.build.commands[main.name], main.defects.list_flag)
    if answer.returncode:
        raise InputError(f"--defect: {main.name} could not list its defects:\n{last_words(answer.stderr)}")
    known = answer.stdout.split()
    for name in options.defects:
        if name not in known:
            raise InputError(f"--defect: {selection.spec.name} has no defect '{name}'; {suggestion(name, known)}")
