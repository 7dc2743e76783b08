"""The JSON Schema of rulesets, with the options of every installed plugin."""

from typing import Any

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import BaseDetector
from tundish.contracts.rule import BaseRule
from tundish.registry import installed
from tundish.ruleset.model import RulesetSpec, RuleSpec

Schema = dict[str, Any]


def editor_schema() -> Schema:
    schema = RulesetSpec.model_json_schema()
    shared, keys = schema["$defs"], schema["properties"]

    def options(model: Any) -> Schema:
        own: Schema = model.model_json_schema()
        shared.update(own.pop("$defs", {}))
        return own

    def choice(base: Any) -> Schema:
        plugins = {one.name: _or(options(one), {"type": "null"}) for one in installed().of(base)}
        return _or({"enum": list(plugins)}, _mapping(plugins) | {"maxProperties": 1})

    common = options(RuleSpec)["properties"]
    kinds = [options(kind) for kind in installed().of(BaseRule)]
    switched_off = _mapping(common) | {"required": ["name", "enabled"]}
    keys["rules"]["items"] = _or(
        *(kind | {"properties": kind["properties"] | common} for kind in kinds), switched_off
    )
    detection = shared["Detection"]["properties"]
    detection["detectors"]["items"] = choice(BaseDetector)
    detection["combiner"] |= _or(choice(Combiner), {"type": "null"})
    _add_short_forms(keys, shared)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_loosened(schema)}


def _add_short_forms(keys: Schema, shared: Schema) -> None:
    keys["detect"]["anyOf"].append({"const": "default"})
    shorter = {"columns": shared["ColumnSpec"]["properties"]["type"], "derived": {"type": "string"}}
    for key, short in shorter.items():
        keys[key]["additionalProperties"] = _or(keys[key]["additionalProperties"], short)
    sheet = _mapping({"file": {"type": "string"}, "sheet": {"type": "string"}})
    del keys["accept"]["type"]
    keys["accept"] |= _or(
        {"type": "array", "items": _or(keys["accept"].pop("items"), sheet)}, sheet
    )
    # A file that extends another may give only the keys that it changes.
    for merged in ("GroupSpec", "TableSpec"):
        del shared[merged]["required"]


def _loosened(node: Any) -> Any:
    """Allow what the loader does: 6061 as text, 5% as a share, and one word for a list of them."""
    if isinstance(node, list):
        return [_loosened(item) for item in node]
    if not isinstance(node, dict):
        return node
    looser = {key: _loosened(value) for key, value in node.items()}
    if node.get("type") == "string" and "enum" not in node:
        looser["type"] = ["string", "number", "boolean"]
    elif node.get("type") == "array" and node.get("items") == {"type": "string"}:
        looser["type"] = ["array", "string", "number"]
    elif node.get("type") == "number" and node.get("maximum") == 1:
        looser |= {"type": ["number", "string"], "pattern": "%$"}
    return looser


def _or(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def _mapping(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}
