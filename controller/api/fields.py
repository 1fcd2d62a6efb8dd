"""The vocabulary of the models: the base value type, and markers that end up in the CRD schema."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple

import msgspec
from msgspec import Meta


class Validation(NamedTuple):
    """A rule that the API server applies at admission: in CEL, and again for `plan` in Python."""

    rule: str
    message: str
    # Takes the object as written. `None` where the rule needs a stored object to compare with.
    holds: Callable[[Mapping[str, Any]], bool] | None = None
    # Of such a rule: takes the stored object and the new one.
    allows_edit: Callable[[Mapping[str, Any], Mapping[str, Any]], bool] | None = None

    @property
    def schema(self) -> dict[str, str]:
        return {"rule": self.rule, "message": self.message}


class Value(
    msgspec.Struct, frozen=True, kw_only=True, gc=False, omit_defaults=True, rename="camel"
):
    """Part of a resource. In a spec, `None` means omitted, and so unmanaged."""

    validations: ClassVar[tuple[Validation, ...]] = ()


def doc(text: str) -> Meta:
    """The field's description, for `kubectl explain` and the field reference."""
    return Meta(description=text)


def keyed_by(field: str) -> Meta:
    return Meta(
        extra_json_schema={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [field]}
    )


def exactly_one_of(*fields: str) -> Validation:
    count = " + ".join(f"(has(self.{field}) ? 1 : 0)" for field in fields)
    return Validation(
        f"{count} == 1",
        f"set exactly one of {', '.join(fields)}",
        lambda given: sum(field in given for field in fields) == 1,
    )


def not_both(one: str, other: str) -> Validation:
    return Validation(
        f"!(has(self.{one}) && has(self.{other}))",
        f"set {one} or {other}, not both",
        lambda given: not (one in given and other in given),
    )


def fixed_choice(one: str, other: str) -> Validation:
    """Beside `exactly_one_of`: an object stays with the field that it was made with."""
    return Validation(
        f"has(self.{one}) == has(oldSelf.{one})",
        f"{one} and {other} cannot take each other's place",
        allows_edit=lambda old, new: (one in old) == (one in new),
    )


@cache
def marked_fields(holder: type[msgspec.Struct], mark: str) -> tuple[str, ...]:
    fields = msgspec.structs.fields(holder)
    marks = {each.name: getattr(each.type, "__metadata__", ()) for each in fields}
    return tuple(name for name in marks if any(mark in (it.extra or ()) for it in marks[name]))


def pinned_fields(status: type[Value]) -> tuple[str, ...]:
    """The names of the fields that are marked `PINNED`."""
    return marked_fields(status, "pinned")


def unpublished_fields(holder: type[msgspec.Struct]) -> tuple[str, ...]:
    return marked_fields(holder, "unpublished")


UNCHANGED = Validation("self == oldSelf", "this field cannot be changed")
FIXED = Meta(extra_json_schema={"x-kubernetes-validations": [UNCHANGED.schema]})
# Marks a status field that says whom a name in the spec stands for. It is kept when the object
# gives up its resource, so that a login or slug which has changed hands lets no stranger in.
PINNED = Meta(extra={"pinned": True})
# Marks a field that the engine expects, and that a kind has no use for. No manifest can have it.
UNPUBLISHED = Meta(extra={"unpublished": True})
SET = Meta(extra_json_schema={"x-kubernetes-list-type": "set"})

Text = Annotated[str, Meta(min_length=1)]
Id = Annotated[int, Meta(ge=1)]
Time = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
