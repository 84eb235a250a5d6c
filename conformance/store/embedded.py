"""Reading the YAML or JSON that a field holds as text, so that its fields can be compared one by one."""

import json
from contextlib import suppress
from typing import Any

import yaml

_DEEPEST = 40


def document_in(text: str) -> Any:
    """Return the mapping, or the list of mappings, that the text spells. It is None for any other text."""
    data = None
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            data = json.loads(text)
    elif "\n" in text.strip():  # one line with a colon is more likely a sentence
        with suppress(ValueError, yaml.YAMLError):
            check_shape(text, _DEEPEST)
            data = yaml.load(text, _TextLoader)
    items = data if isinstance(data, list) else [data]
    return data if data and all(isinstance(each, dict) for each in items) else None


def check_shape(text: str | bytes, deepest: int) -> None:
    """Refuse YAML that could take far more memory or stack than its length suggests."""
    depth = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent) or depth > deepest:
            raise ValueError("it nests too deep" if depth > deepest else "it has a YAML alias")


class _TextLoader(yaml.CBaseLoader):
    """Keeps every value as text, and refuses a repeated key, whose first value would be lost."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        if len(mapping := super().construct_mapping(node, deep)) < len(node.value):
            raise ValueError("a key comes twice")
        return mapping
