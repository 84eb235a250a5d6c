"""An operator file from a checkout: its CRDs, roles and webhooks, and its process as its Deployment would run it."""

import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from conformance.errors import ConformanceError, InputError
from conformance.init.draft import Draft
from conformance.operator.component import ask
from conformance.operator.fetching import Fetcher, kustomize
from conformance.operator.source import CRD, WEBHOOK_KINDS, read_file
from conformance.spec import paths
from conformance.spec.dialect import Kind
from conformance.spec.model import Json

_PASSED_OVER = re.compile(r"\..*|vendor|node_modules|third_party|tests?|testdata|e2e")
_MOST_FOLDERS = 3000
_WEBHOOK_PORT = 9443  # controller-runtime's
# The flags that matter to a process outside its cluster, and what each is given.
_FLAGS = {
    r"(metrics?|(health-)?probe)-(bind-)?addr(ess)?": "0",
    r"(enable-)?leader-elect(ion)?": "false",
    r"(lock|leader-elect[\w-]*)-namespace": "${namespace}",
    r"webhook-(server-|bind-)?port": "${webhookPort}",
    r"(webhook-)?cert-?(dir|path)": "${certDir}",
    r"kube-?config": "${kubeconfig}",
    r"(kube-(api|client)-)?qps": "500",
    r"(kube-(api|client)-)?burst": "1000",
}
_ABOUT = {
    "name": "How to run the operator. docs/operators.md explains each key.",
    "dialects": "",
    "processes": "For --binary. Paths are within --source.",
    "deployment": "For an operator in a cluster, and for --image.",
    "install": "",
}


def top_of(crd: Path) -> Path:
    folders = crd.resolve().parents
    return next((each for each in folders if (each / ".git").exists() or (each / "go.mod").exists()), folders[0])


def _literal(text: object) -> str:
    return str(text).replace("$", "$$")


class Checkout:
    def __init__(self, top: Path, crd: Path) -> None:
        if not top.is_dir():
            raise InputError(f"--source: {top} is not a folder")
        self.top, self._crd = top.resolve(), crd.resolve()

    @cached_property
    def _files(self) -> list[Path]:
        """The nearest to the CRD come first."""
        found: list[Path] = []
        for _, (folder, below, names) in zip(range(_MOST_FOLDERS), os.walk(self.top), strict=False):
            below[:] = sorted(each for each in below if not _PASSED_OVER.fullmatch(each))
            found += [Path(folder, name) for name in sorted(names) if name.endswith((".yaml", ".yml", ".go"))]
        return sorted(
            found, key=lambda path: (-len(Path(os.path.commonpath([path, self._crd])).parts), len(path.parts))
        )

    @cached_property
    def _texts(self) -> dict[Path, str]:
        return {path: path.read_text("utf-8", "replace") for path in self._files if os.access(path, os.R_OK)}

    def _objects(self, *kinds: str) -> list[tuple[Path, Json]]:
        found = []
        for path, text in self._texts.items():
            if path.suffix != ".go" and re.search(rf"(?m)^kind: *\W?({'|'.join(kinds)})\b", text):
                with suppress(InputError):  # such as a chart's template
                    found += [(path, each) for each in read_file(path) if each["kind"] in kinds]
        return found

    def _within(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    def annotations(self, kind: Kind) -> dict[str, str]:
        """Returns those that the checkout's examples give such a job, as a CRD has no place to list them."""
        jobs = (job for _, job in self._objects(kind.kind) if job.get("apiVersion") == kind.api_version)
        return {key: str(text) for job in jobs for key, text in (job["metadata"].get("annotations") or {}).items()}

    @cached_property
    def _installed(self) -> tuple[Path | None, list[Json]]:
        """This is the usual kustomize folder with its objects, or else the plain Deployments. Nothing is fetched."""
        folders = (path.parent for path in self._files if path.name == "kustomization.yaml")
        folder = next((each for each in folders if each.name in ("default", "standalone")), None)
        with tempfile.TemporaryDirectory() as scratch, suppress(ConformanceError):
            if folder:
                return folder, kustomize(folder, Fetcher(Path(scratch), Path(scratch).as_uri(), lambda _: None))
        return folder, [each for _, each in self._objects("Deployment", *WEBHOOK_KINDS)]

    def _of_kind(self, *kinds: str) -> list[Json]:
        return [each for each in self._installed[1] if each["kind"] in kinds]

    def draft(self, name: str, crd_name: str, command: Sequence[str]) -> Draft:
        draft = Draft(_ABOUT)
        draft.put("name", value=name)
        draft.put("dialects", value=["./dialect.yaml"])
        runs = [
            each for each in self._of_kind("Deployment") if paths.read(each, "spec.template.spec.containers[0].image")
        ]
        deployment = min(
            runs, key=lambda each: not re.search("controller|operator|manager", each["metadata"]["name"]), default={}
        )
        pod = paths.read(deployment, "spec.template.spec") or {}
        process = {"name": name, "crds": self._crds(crd_name)} | self._process(pod, command)
        for key, value in process.items():
            if value:
                draft.put("processes", 0, key, value=value)
        self._webhooks(draft, pod, is_told="${webhookPort}" in str(process), runs=runs)
        self._roles(draft, pod.get("serviceAccountName") or pod.get("serviceAccount") or "default")
        if deployment:
            draft.put("deployment", value=deployment["metadata"]["name"])
            if folder := self._installed[0]:
                draft.put("install", "manifests", value=self._within(folder))
        return draft

    def _crds(self, name: str) -> list[str]:
        path = self._crd
        if not path.is_relative_to(self.top):
            same = (
                at
                for at, each in self._objects(CRD)
                if each["metadata"]["name"] == name and "versions" in each.get("spec", {})
            )
            if (path := next(same, self._crd)) == self._crd:
                raise InputError(f"--source: {self.top} does not hold the CRD {name}; give the top of the checkout")
        # The operator may not start without its other kinds.
        others = [
            text for at, text in self._texts.items() if at.parent == path.parent and at.name != "kustomization.yaml"
        ]
        are_all_crds = others[1:] and path.suffix == ".yaml" and all(f"kind: {CRD}" in text for text in others)
        return [self._within(path.with_name("*.yaml") if are_all_crds else path)]

    def _process(self, pod: Json, command: Sequence[str]) -> Json:
        containers = pod.get("containers") or [{}]
        main = next((each for each in containers if "proxy" not in each.get("name", "")), containers[0])
        words = [_literal(each) for each in (*main.get("command", [])[1:], *(main.get("args") or []))]
        words = [each for each in words if "$$(" not in each and not each.startswith("-c")]
        # Out of its cluster, a process cannot tell in which namespace to hold an election.
        data = {
            each["metadata"]["name"]: {
                key: re.sub(r"(leaderElect\w*): true", r"\1: false", text) for key, text in each.get("data", {}).items()
            }
            for each in self._of_kind("ConfigMap")
        }
        files: dict[str, str] = {}
        for mount in main.get("volumeMounts", []):
            mounted = data.get(paths.read(pod, f"volumes[name={mount['name']}].configMap.name"), {})
            files |= {key: _literal(text) for key, text in mounted.items()}
            here = "/".join(filter(None, ["${dir}", mount.get("subPath")]))
            words = [each.replace(mount["mountPath"], here) if mounted else each for each in words]
        verbs = [each for each in words[:1] if each.isalpha()]
        usage = (
            [*words, *((answer := ask([*command, *verbs], "--help")).stdout + answer.stderr).splitlines()]
            if command
            else words
        )
        flags = dict.fromkeys(match[1] for each in usage if (match := re.match(r"\s*(?:-\w, )?--?(\w[\w-]*)", each)))
        ours = {flag: value for flag in flags for each, value in _FLAGS.items() if re.fullmatch(each, flag, re.I)}
        kept = [each for before, each in zip(["", *words], words, strict=False) if not _is_replaced(before, each, ours)]
        objects = [
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": each}
            for name, each in data.items()
        ]
        empty = (
            each["metadata"]["name"] for each in self._of_kind("Secret") if not each.keys() & {"data", "stringData"}
        )
        objects += [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}} for name in empty]
        # One that makes its own certificate waits for the kubelet to mount it.
        waits = [
            f"{each['mountPath']}/tls.crt"
            for each in main.get("volumeMounts", [])
            if each["mountPath"].startswith("/tmp/") and "cert" in each["mountPath"]
        ]
        args = [*kept, *(f"--{flag}={value}" for flag, value in ours.items())]
        return {"args": args, "env": self._env(main, data), "files": files, "objects": objects, "placeholders": waits}

    def _env(self, container: Json, data: dict[str, Json]) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in container.get("envFrom", []):
            found |= {key: _literal(text) for key, text in data.get(paths.read(each, "configMapRef.name"), {}).items()}
        for each in container.get("env", []):
            source = paths.read(each, "valueFrom.fieldRef.fieldPath")
            if value := {"metadata.namespace": "${namespace}", "metadata.name": "operator"}.get(source) or _literal(
                each.get("value", "")
            ):
                found[each["name"]] = value
        # Where a pod would read its namespace from a file, a variable usually stands in for that.
        for text in (each for each in self._texts.values() if "serviceaccount/namespace" in each):
            found |= dict.fromkeys(re.findall(r'(?:Getenv|LookupEnv)\("(\w*NAMESPACE)"', text), "${namespace}")
        return found

    def _webhooks(self, draft: Draft, pod: Json, is_told: bool, runs: list[Json]) -> None:
        found = [
            at
            for at, each in self._objects(*WEBHOOK_KINDS)
            if paths.read(each, "webhooks[0].clientConfig.service.path")
        ]
        if not (found and self._of_kind(*WEBHOOK_KINDS)):
            return
        ports = [
            each["containerPort"]
            for _, each in paths.mappings(pod)
            if "containerPort" in each and "webhook" in each.get("name", "")
        ]
        files = [self._within(each) for each in dict.fromkeys(found) if each.parent == found[0].parent]
        value = {"files": files} | ({} if is_told else {"port": next(iter(ports), _WEBHOOK_PORT)})
        is_apart = any(re.search("webhook|admission", each["metadata"]["name"]) for each in runs)
        note = (
            "TODO: another program serves these, so jobs are neither defaulted nor checked; add it as a second process."
        )
        draft.put("processes", 0, "webhooks", value=value, note=note if is_apart else "", on=not is_apart)

    def _roles(self, draft: Draft, account: str) -> None:
        """A guess that gave the operator too few rights would fail cases, so all its roles must be in one folder."""
        bindings, roles = self._objects("ClusterRoleBinding", "RoleBinding"), self._objects("ClusterRole", "Role")
        for path, binding in sorted(bindings, key=lambda each: each[0].parent.name != "rbac"):
            names = [
                each.get("name", "") for each in binding.get("subjects") or [] if each.get("kind") == "ServiceAccount"
            ]
            if name := next((each for each in names if each and account.endswith(each)), None):
                have = {each["metadata"]["name"] for at, each in roles if at.parent == path.parent}
                need = {paths.read(each, "roleRef.name") for at, each in bindings if at.parent == path.parent}
                is_whole = all(each in have or str(each).startswith("system:") for each in need)
                note = (
                    "" if is_whole else "TODO: add the files with its other roles. Without this key it has your rights."
                )
                value = {"files": [self._within(path.with_name("*.yaml"))], "serviceAccount": name}
                return draft.put("processes", 0, "rbac", value=value, note=note, on=is_whole)
        return None


def _is_replaced(before: str, word: str, ours: dict[str, str]) -> bool:
    """Tells whether a word is one of these flags, or the value that follows one."""
    flag = word if word.startswith("-") or "=" in before else before
    return flag.startswith("-") and flag.lstrip("-").partition("=")[0] in ours
