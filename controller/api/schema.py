"""Turns a model's types into the structural OpenAPI schema that a CRD holds."""

from typing import Any

from msgspec import inspect

from controller.api.fields import unpublished_fields

Schema = dict[str, Any]


# Under this key an object's schema holds its `Validation` values, for checks without a cluster.
VALIDATIONS = "validations"
# And under this, a field that takes several types holds the schema of each.
CHOICES = "choices"


def schema_of(kind: type[Any]) -> Schema:
    return _published(checkable_schema(kind))


def checkable_schema(kind: type[Any]) -> Schema:
    return _schema(inspect.type_info(kind))


def _published(schema: Schema) -> Schema:
    result = {name: value for name, value in schema.items() if name not in (VALIDATIONS, CHOICES)}
    if "properties" in result:
        result["properties"] = {n: _published(each) for n, each in result["properties"].items()}
    for inner in result.keys() & {"items", "additionalProperties"}:
        result[inner] = _published(result[inner])
    return result


def _schema(node: inspect.Type) -> Schema:
    match node:
        case inspect.Metadata():
            return _merged(_schema(node.type), node.extra_json_schema or {})
        case inspect.UnionType():
            present = [each for each in node.types if not isinstance(each, inspect.NoneType)]
            if len(present) == 1:
                return _schema(present[0])
            # A structural schema has one type for a field, so the API server checks no choice.
            return _schema(inspect.AnyType()) | {CHOICES: [*map(_schema, present)]}
        case inspect.StructType():
            return _object(node)
        case inspect.VarTupleType():
            limits = _given(minItems=node.min_length, maxItems=node.max_length)
            return {"type": "array", "items": _schema(node.item_type), **limits}
        case inspect.DictType():
            limits = _given(maxProperties=node.max_length)
            return {"type": "object", "additionalProperties": _schema(node.value_type), **limits}
        case _:
            return _leaf(node)


def _leaf(node: inspect.Type) -> Schema:
    match node:
        case inspect.LiteralType():
            return {"type": "string", "enum": list(node.values)}
        case inspect.StrType():
            limits = _given(minLength=node.min_length, maxLength=node.max_length)
            return {"type": "string", **limits, **_given(pattern=node.pattern)}
        case inspect.IntType():
            limits = _given(minimum=node.ge, maximum=node.le)
            return {"type": "integer", "format": "int64", **limits}
        case inspect.BoolType():
            return {"type": "boolean"}
        case inspect.AnyType():
            return {"x-kubernetes-preserve-unknown-fields": True}
    raise TypeError(f"no CRD schema for {node}")


def _object(node: inspect.StructType) -> Schema:
    published = (each for each in node.fields if each.name not in unpublished_fields(node.cls))
    schema: Schema = {
        "type": "object",
        "properties": {field.encode_name: _property(field) for field in published},
    }
    if required := [field.encode_name for field in node.fields if field.required]:
        schema["required"] = required
    if validations := getattr(node.cls, "validations", ()):
        schema["x-kubernetes-validations"] = [each.schema for each in validations]
        schema[VALIDATIONS] = validations
    return schema


def _property(field: inspect.Field) -> Schema:
    # Only a word is a default worth storing. Empty values just say how absence reads.
    has_default = isinstance(field.default, str) and field.default
    return _schema(field.type) | ({"default": field.default} if has_default else {})


def _merged(schema: Schema, extra: Schema) -> Schema:
    merged = schema | extra
    rules = "x-kubernetes-validations"
    if rules in schema and rules in extra:
        merged[rules] = [*schema[rules], *extra[rules]]
    if merged.get("x-kubernetes-int-or-string"):
        merged.pop("x-kubernetes-preserve-unknown-fields")
    return merged


def _given(**values: object) -> Schema:
    return {name: value for name, value in values.items() if value is not None}
