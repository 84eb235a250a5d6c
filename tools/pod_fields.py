"""The field names of a pod, from the Kubernetes client's models, which are too slow to load for every `lint`."""

import re

from kubernetes import client


def pod_fields() -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}

    def name_of(annotation: str) -> str:
        if listed := re.fullmatch(r"List\[(.*)\]", annotation):
            return f"[{name_of(listed[1])}]"
        if not annotation.startswith("V1"):
            return ""
        name, model = annotation.removeprefix("V1"), getattr(client, annotation)
        if name not in found:
            found[name] = {}
            found[name] = {model.attribute_map[key]: name_of(each) for key, each in model.openapi_types.items()}
        return name

    name_of("V1PodSpec")
    return dict(sorted(found.items()))
