"""The command: reading its files, learning what can be learnt, and writing the two files."""

import re
import secrets
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import yaml
from rich.console import Console

from conformance.cluster.model import Say
from conformance.cluster.start import open_cluster
from conformance.errors import ConformanceError, ExitCode, InputError
from conformance.init import status
from conformance.init.checkout import Checkout, top_of
from conformance.init.draft import Draft, Line
from conformance.init.learn import Drafter, dialect_of, learn
from conformance.init.sample import Sample
from conformance.init.shape import Shape, shapes
from conformance.operator import start as operators
from conformance.operator.selection import name_and_release
from conformance.operator.source import CRD, read_file
from conformance.options import FLAGS, Options
from conformance.rehearsal.play import Stage
from conformance.report.terminal import print_fact, say
from conformance.report.text import count, one_line
from conformance.spec import paths, render, support
from conformance.spec.claims import FEATURE, claims, made_by
from conformance.spec.dialect import Kind, shipped_names
from conformance.spec.dialect_checks import plain_job
from conformance.spec.job import WORKER
from conformance.spec.manifest import read_manifest
from conformance.spec.model import Json, Location, read_document
from conformance.spec.operator import operator_file
from conformance.spec.schema import schema_of
from conformance.spec.workload import DEFAULT_IMAGE
from conformance.suite.claims import play_claims, without_results
from conformance.suite.selection import complete_options
from conformance.suite.session import open_session

_DIALECT, _OPERATOR = "dialect.yaml", "operator.yaml"
_RUNNING = ("operator", "binary", "image", "context", "kind_name")  # the flags that bring an operator


def init(crd: Path, sample_file: Path, out: Path, flags: Mapping[str, object], console: Console) -> ExitCode:
    flags = {key: value for key, value in flags.items() if FLAGS[key].items(value)}
    given = Options.from_flags(flags).operator
    own_file = given.operator and operator_file(name_and_release(given.operator)[0])
    names = [_DIALECT] if own_file and own_file.resolve() == (out / _OPERATOR).resolve() else [_DIALECT, _OPERATOR]
    _require_room(out, names)
    sample, definition, version = _read(crd, sample_file)
    name = re.sub(r"[^a-z0-9]", "", sample.kind.kind.lower())[:30]
    name += "-own" * (name in shipped_names())
    source = next((Path(each).expanduser() for each in given.sources if "=" not in each), None)
    checkout = Checkout(source or top_of(crd), crd)
    annotations = paths.read(sample.documents[paths.JOB], "metadata.annotations") or {}
    ways = shapes(sample, checkout.annotations(sample.kind) | annotations)

    def drafted(shape: Shape) -> Draft:
        status.from_the_schema(draft := shape.draft(name), version)
        return draft

    if own_file:
        operator = _for_this_dialect(own_file)
    else:
        command = [str(Path(each).expanduser().absolute()) for each in given.binaries[:1]]
        operator = checkout.draft(name, definition["metadata"]["name"], command).text()
        flags |= {"source": [str(checkout.top)]} if given.binaries or given.image else {}
    # With nobody to ask, a second role is taken on trust only where any name will do.
    safe = (each for each in ways if len(each.roles) == 1 or (each.place.in_a_list and not each.roles[WORKER][1]))
    try:
        draft, trouble = drafted(next(safe, ways[0])), None
        render.render_job(dialect := dialect_of(draft), plain_job(dialect), DEFAULT_IMAGE)
    except ValueError as error:
        raise InputError(
            f"{sample_file}: its pod templates are in a place that no dialect can name: {error}"
        ) from error
    if is_running := flags.keys() & _RUNNING:
        tell = partial(say, console)
        with _checked_options(flags, operator) as options:
            try:
                draft = _played(options, ways, drafted, tell)
                _try_claims(options, draft, tell)
            except ConformanceError as error:  # the files are where the user can mend it
                trouble = error
    if trouble or not is_running:
        _doubt_guesses(draft)
    _suggest_the_rest(draft)
    _write(out, {each: {_DIALECT: draft.text(), _OPERATOR: operator}[each] for each in names}, console)
    words = [word for key, value in flags.items() if key != "operator" for word in FLAGS[key].words(value)]
    words = ["--operator", str(out / _OPERATOR), *words]
    if trouble or not is_running:
        print_fact(console, ("Not learnt from the operator: ", "bold yellow"), str(trouble or "none was given"))
        again = ["conformance", "init", "--crd", str(crd), "--sample", str(sample_file), "--out", str(out), *words]
        more = "" if is_running else f" --source {shlex.quote(str(checkout.top))} --binary FILE"
        mend = f"mend {out / _OPERATOR}, " if trouble else ""
        say(console, f"To learn the rest, {mend}delete {out / _DIALECT}, and run: {shlex.join(again)}{more}")
        return ExitCode.UNJUDGED if trouble else ExitCode.OK
    say(console, ("Next: ", "bold"), shlex.join(["conformance", "run", *words]))
    return ExitCode.OK


def _require_room(out: Path, names: list[str]) -> None:
    for path in (out / name for name in names):
        if path.exists() or path.is_symlink():
            raise InputError(
                f"{path} is already there, and init overwrites nothing; remove it, or choose another --out"
            )
    if not (nearest := next(each for each in (out.absolute(), *out.absolute().parents) if each.exists())).is_dir():
        raise InputError(f"--out: {nearest} is not a folder")


def _read(crd: Path, sample_file: Path) -> tuple[Sample, Json, Json]:
    """Returns the sample, its CRD, and that CRD's entry for its version."""
    crds = [each for each in read_file(crd) if each["kind"] == CRD]
    if not crds:
        raise InputError(f"{crd} holds no {CRD}; `kubectl get crd NAME -o yaml` prints one")
    objects = read_manifest(sample_file)
    kinds = [Kind(apiVersion=each["apiVersion"], kind=each["kind"]) for each in objects]
    defined = [
        (job, kind, each) for job, kind in zip(objects, kinds, strict=True) for each in crds if schema_of([each], kind)
    ]
    if not defined:
        has = ", ".join(f"{each.kind} ({each.api_version})" for each in kinds)
        raise InputError(
            f"{sample_file} has {has}, for which {crd} has no schema in the form of apiextensions.k8s.io/v1"
        )
    # A job names its companions, and nothing names the job.
    named = {value for each in objects for _, value in paths.leaves(each.get("spec")) if isinstance(value, str)}
    job, kind, definition = min(defined, key=lambda each: each[0]["metadata"].get("name") in named)
    if paths.read(definition, "spec.scope") == "Cluster":
        raise InputError(f"{crd}: {kind.kind} is cluster-wide, and each case needs its job in a namespace of its own")
    others = {
        each["kind"].lower(): each for each in objects if each is not job and each["metadata"].get("name") in named
    }
    sample = Sample(kind, schema_of(crds, kind), others | {paths.JOB: job})
    if not (
        sample.templates
        and all(isinstance(paths.read(sample.at(each), "spec.containers[0]"), dict) for each in sample.templates)
    ):
        raise InputError(
            f"{sample_file} has no pod template, which is a mapping with spec.containers below the job's spec; "
            "if the job names another object that has them, add that after a --- line"
        )
    return sample, definition, paths.read(definition, f"spec.versions[name={kind.api_version.partition('/')[2]}]")


def _for_this_dialect(file: Path) -> str:
    data = paths.substitute(read_document(file).data, {"here": str(file.resolve().parent)})
    return yaml.safe_dump(
        paths.merged(data, {"dialects": [f"./{_DIALECT}"], "with": None}), sort_keys=False, default_flow_style=None
    )


@contextmanager
def _checked_options(flags: Mapping[str, object], operator: str) -> Iterator[Options]:
    with without_results(complete_options({"operator": _OPERATOR, **flags})) as options:
        if "operator" not in flags:
            (file := options.out / _OPERATOR).write_text(operator, encoding="utf-8")
            options = replace(options, operator=replace(options.operator, operator=str(file)))
        operators.check(options.operator, options.cluster)
        yield options


def _played(options: Options, ways: list[Shape], drafted: Drafter, tell: Say) -> Draft:
    run_id, logs = secrets.token_hex(4), options.out / "logs"
    logs.mkdir()
    with (
        open_cluster(options.cluster, run_id, logs, tell) as cluster,
        operators.open_all(options.operator, cluster, run_id, logs, tell) as running,
        Stage(cluster, running.operator, options.cluster) as stage,
    ):
        tell("Playing the sample to success and to failure")
        return learn(stage, ways, drafted)


def _key(claim: str) -> Location:
    return ("features", list(claims()).index(claim)) if claim.startswith(FEATURE) else tuple(claim.split("."))


def _is_a_guess(draft: Draft, claim: str) -> bool:
    """A policy or a state under its usual name is a promise, so a case that it fails shows a bug.

    A policy that stands apart from the others, as `elasticPolicy.maxRestarts` does, may be about something else.
    """
    part, _, name = claim.partition(".")
    line = draft.lines.get(_key(claim))
    if part == "policy" and line:
        parent, _, key = str(line.value).rpartition(".")
        parents = [str(each.value).rpartition(".")[0] for at, each in draft.lines.items() if at[:-1] == ("policy",)]
        return key != name or (parent != "spec" and parents.count(parent) == 1 < len(parents))
    is_ours = claim == "restartPolicies.ExitCode" and bool(line and line.value)
    return is_ours or part in ("features", "selectors")


def _doubt_guesses(draft: Draft) -> None:
    for claim in claims():
        if _is_a_guess(draft, claim) and _key(claim) in draft.lines:
            _turn_off(draft, claim, f"CHECK: a guess at this key, which stands for: {claims()[claim].says}.")


def _turn_off(draft: Draft, claim: str, note: str) -> None:
    line = draft.lines[key := _key(claim)]
    line.on, line.note = False, note
    if key[0] == "policy" and (form := draft.lines.get(("policyValues", key[1]))):
        form.on = False


def _try_claims(options: Options, draft: Draft, tell: Say) -> None:
    """Tries every feature on top of what was learnt, and keeps a guess only if its case passes."""
    modest = dialect_of(draft)
    usual = {FEATURE + each for each in support.features(modest)}
    # Without the field that it is about, these would pass by chance.
    moot = dict.fromkeys(("kubeflow", "never-by-default"), not modest.roles[WORKER].restart_policy)
    moot["stops-pods-at-end"] = "cleanPodPolicy" in modest.policy
    for claim in (each for each in claims() if each.startswith(FEATURE) and each not in usual):
        if not moot.get(name := claim.removeprefix(FEATURE)):
            draft.put(*_key(claim), value=name)
    hopeful = dialect_of(draft)
    tell("Trying what else the dialect can claim, which takes a minute or two")
    with open_session(options, [modest], tell) as session:
        played = play_claims(session, hopeful, keys := made_by(hopeful))
    missed = {claim: (plan, trial) for claim, (plan, trial) in played.items() if trial.verdict != "pass"}
    seen = {
        claim: f"{plan.id} saw: {one_line(trial.seen or trial.message, 150)}" for claim, (plan, trial) in missed.items()
    }
    # A schema may list a restart policy under which the operator starts no job.
    unplayed = {
        each
        for each in ("restartPolicies.Always", "restartPolicies.ExitCode")
        if each in missed and missed[each][1].verdict == "error"
    }
    for claim in (each for each in keys if each in unplayed or (_is_a_guess(draft, each) and each not in usual)):
        if claim.startswith(FEATURE) and (claim in missed or claim not in played):
            del draft.lines[_key(claim)]
        elif claim in missed or claim not in played:
            _turn_off(draft, claim, f"A guess that did not hold up: {claims()[claim].says}.\n" + seen.get(claim, ""))
    kept = dialect_of(draft)
    for claim, (plan, trial) in missed.items():
        says, line = claims()[claim].says, draft.lines.get(_key(claim))
        if support.unsupported(plan.model_copy(update={"dialect": kept})):  # it rested on a guess that has gone
            continue
        if claim in usual and trial.verdict == "fail":
            note = f"CHECK: if your API promises that {says}, remove this: you have found a bug.\n{seen[claim]}"
            draft.put("lacks", _key(claim)[1], value=claim.removeprefix(FEATURE), note=note)
        elif line and line.on:
            line.note = f"CHECK: the operator has a bug, or this does not stand for: {says}.\n{seen[claim]}"


def _suggest_the_rest(draft: Draft) -> None:
    made = made_by(dialect_of(draft))
    for claim, about in claims().items():
        if claim not in made and (key := _key(claim)) not in draft.lines and ("lacks", key[-1]) not in draft.lines:
            value = claim.removeprefix(FEATURE) if claim.startswith(FEATURE) else about.like
            note = f"If {about.says}:" if claim.startswith(FEATURE) else f"Not found: {about.says}."
            draft.lines[key] = Line(value, note, on=False)


def _write(out: Path, files: dict[str, str], console: Console) -> None:
    for name, text in files.items():
        try:
            out.mkdir(parents=True, exist_ok=True)
            with (out / name).open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"cannot write {out / name}: {error.strerror}") from error
        marked = [(at, line) for at, line in enumerate(text.splitlines(), 1) if re.match(r"\s*# (TODO|CHECK):", line)]
        say(console, (f"Wrote {out / name}", "bold"), f", with {count(len(marked), 'place')} to look at" * bool(marked))
        for at, line in marked:
            say(console, f"  line {at}: {line.strip(' #')}")
