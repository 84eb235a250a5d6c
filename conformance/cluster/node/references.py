"""The ConfigMaps and Secrets without which a kubelet starts no container."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.spec.model import Json

_PLURALS = {"configMap": "configmaps", "secret": "secrets"}


@dataclass(frozen=True)
class Reference:
    plural: str
    name: str
    keys: frozenset[str]
    volume: str = ""

    def problem(self, source: Json | None) -> str | None:
        """In a kubelet's words."""
        missing = self.keys - {*source.get("data", {}), *source.get("binaryData", {})} if source else None
        if missing is None:
            cause = f'{self.plural[:-1]} "{self.name}" not found'
        elif missing and self.volume:
            cause = f"references non-existent key: {min(missing)}"
        elif missing:
            cause = f"couldn't find key {min(missing)} in {self.plural[:-1]} {self.name}"
        else:
            return None
        return f'MountVolume.SetUp failed for volume "{self.volume}" : {cause}' if self.volume else cause


def of_volumes(spec: Json) -> Iterator[Reference]:
    containers = spec.get("initContainers", []) + spec["containers"]
    mounted = {mount["name"] for container in containers for mount in container.get("volumeMounts", [])}
    for volume in (each for each in spec.get("volumes", []) if each["name"] in mounted):
        # The service account's own volume is always there a moment later, and is not worth a request for every pod.
        projected = (
            [] if volume["name"].startswith("kube-api-access-") else volume.get("projected", {}).get("sources", [])
        )
        for holder in (volume, *projected):
            for field, plural in _PLURALS.items():
                if (source := holder.get(field)) and not source.get("optional"):
                    keys = frozenset(item["key"] for item in source.get("items", []))
                    yield Reference(plural, source.get("secretName") or source["name"], keys, volume["name"])


def of_variables(container: Json) -> Iterator[Reference]:
    holders = [*container.get("envFrom", []), *(each.get("valueFrom", {}) for each in container.get("env", []))]
    for holder in holders:
        for field, plural in _PLURALS.items():
            source = holder.get(f"{field}Ref") or holder.get(f"{field}KeyRef")
            if source and not source.get("optional"):
                yield Reference(plural, source["name"], frozenset(filter(None, [source.get("key")])))
