"""A CRD's schema: which fields a kind has."""

from collections.abc import Iterable

from conformance.spec import paths
from conformance.spec.dialect import Kind
from conformance.spec.model import Json, suggestion


def schema_of(crds: Iterable[Json], kind: Kind) -> Json:
    """Returns the schema of the kind's version, which is empty if none of the CRDs has one."""
    group, _, version = kind.api_version.rpartition("/")
    wanted = group, kind.kind
    own = (each for each in crds if (paths.read(each, "spec.group"), paths.read(each, "spec.names.kind")) == wanted)
    schema = paths.read(next(own, {}), f"spec.versions[name={version}].schema.openAPIV3Schema")
    return schema if isinstance(schema, dict) else {}


def field_at(schema: Json, parts: Iterable[paths.Part]) -> Json:
    """Returns the schema of a field, which is empty if anything may be there. It raises if the field cannot be."""
    for depth, part in enumerate(parts):
        kind, properties = schema.get("type"), schema.get("properties") or {}
        if not schema or (part == "metadata" and (not depth or schema.get("x-kubernetes-embedded-resource"))):
            return {}
        if not isinstance(part, str):
            if kind != "array":
                raise ValueError("it takes an entry of what is no list")
            schema = schema.get("items") or {}
            if isinstance(part, tuple):
                field_at({"properties": {"entry": schema}}, ("entry", *paths.parse(part[0])))
        elif part in properties:
            schema = properties[part]
        elif kind == "array":
            raise ValueError(f"'{part}' comes after a list; choose an entry, as [name=x] or [0]")
        elif (values := schema.get("additionalProperties")) or schema.get("x-kubernetes-preserve-unknown-fields"):
            schema = values if isinstance(values, dict) else {}
        else:
            raise ValueError(f"there is no '{part}'" + (f"; {suggestion(part, properties)}" if properties else ""))
    return schema
