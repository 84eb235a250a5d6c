"""JSON Schemas for editors, generated from the models."""

import ast
import inspect
import itertools
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from conformance.spec.actions import actions, is_shipped
from conformance.spec.case import Case
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json
from conformance.spec.operator import OperatorSpec
from conformance.store.baseline import Baseline

_PARAMETER = {"type": "string", "pattern": r"^\$\{\w+\}$"}
_WITH_A_PARAMETER = {"type": "string", "pattern": r"\$\{\w+\}"}
_NOTHING = {"type": "null"}


def schemas() -> dict[str, Json]:
    case = _schema(Case)
    step = case["$defs"]["Step"]
    step["additionalProperties"] = False
    for verb, action in sorted(actions().items()):
        if is_shipped(action):
            schema = action.model_json_schema(schema_generator=_WithDocstrings)
            case["$defs"] |= schema.pop("$defs", {})
            step["properties"][verb] = {"anyOf": [schema, {"type": "string"}]} if action.shorthand else schema
    case["$defs"] = _with_parameters(case["$defs"])
    roles = case["$defs"]["Job"]["properties"]["roles"]
    roles["patternProperties"] = {key: {"anyOf": [each, _NOTHING]} for key, each in roles["patternProperties"].items()}
    return {"case": case, "dialect": _dialect(), "operator": _schema(OperatorSpec), "baseline": _schema(Baseline)}


def _schema(model: type[BaseModel]) -> Json:
    schema = model.model_json_schema(schema_generator=_WithDocstrings)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


class _WithDocstrings(GenerateJsonSchema):
    """pydantic's `use_attribute_docstrings` would read the models' source every time that a command starts."""

    def model_schema(self, schema: ModelSchema) -> Json:
        result, model = super().model_schema(schema), schema["cls"]
        for owner in reversed(() if schema.get("root_model") else model.__mro__[: model.__mro__.index(BaseModel)]):
            if not issubclass(owner, BaseModel):
                continue
            [definition] = ast.parse(inspect.getsource(owner)).body
            assert isinstance(definition, ast.ClassDef)
            for statements in itertools.pairwise(definition.body):
                match statements:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                        result["properties"][model.model_fields[name].alias]["description"] = inspect.cleandoc(text)
        return result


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
    """`${name}` may stand for a number, a keyword, a part of a name, or a mapping of texts such as labels."""
    if isinstance(node, list):
        return [_with_parameters(item) for item in node]
    if not isinstance(node, dict):
        return node
    holds_texts = node.get("additionalProperties") == {"type": "string"}
    is_name = isinstance(node.get("pattern"), str)
    if "enum" in node or node.get("type") in ("integer", "boolean") or holds_texts or is_name:
        parameter = _WITH_A_PARAMETER if is_name else _PARAMETER
        return {"anyOf": [node, parameter]} | {key: node[key] for key in ("description",) if key in node}
    return {key: _with_parameters(value) for key, value in node.items()}
