"""JSON Schemas for editors, generated from the models."""

from typing import Any

from pydantic import BaseModel

from conformance.report.baseline import Baseline
from conformance.spec.case import Case
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json
from conformance.spec.operator import OperatorSpec

_PARAMETER = {"type": "string", "pattern": r"^\$\{\w+\}$"}
_NOTHING = {"type": "null"}


def schemas() -> dict[str, Json]:
    case = _schema(Case)
    case["$defs"] = _with_parameters(case["$defs"])
    roles = case["$defs"]["Job"]["properties"]["roles"]
    roles["additionalProperties"] = {"anyOf": [roles["additionalProperties"], _NOTHING]}
    return {"case": case, "dialect": _dialect(), "operator": _schema(OperatorSpec), "baseline": _schema(Baseline)}


def _schema(model: type[BaseModel]) -> Json:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **model.model_json_schema()}


def _dialect() -> Json:
    """One that extends another may leave anything out, and removes an entry with null."""
    schema = _schema(Dialect)
    required = schema.pop("required")
    schema["$defs"]["RoleLayout"].pop("required")
    for field in schema["properties"].values():
        if isinstance(field.get("additionalProperties"), dict):
            field["additionalProperties"] = {"anyOf": [field["additionalProperties"], _NOTHING]}
    return schema | {"anyOf": [{"required": ["name", "extends"]}, {"required": required}]}


def _with_parameters(node: Any) -> Any:
    """`${name}` may stand for a number or a keyword."""
    if isinstance(node, list):
        return [_with_parameters(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "enum" in node or node.get("type") in ("integer", "boolean"):
        return {"anyOf": [node, _PARAMETER]} | {key: node[key] for key in ("description",) if key in node}
    return {key: _with_parameters(value) for key, value in node.items()}
