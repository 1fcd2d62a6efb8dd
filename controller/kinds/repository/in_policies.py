"""The fields of a repository that a policy may set: all but those that say which one it is."""

from typing import Annotated, Any, Literal

import msgspec

from controller.api.base import ManagedSpec
from controller.api.fields import Value, doc
from controller.kinds.repository.model import RepositorySpec

_ITS_OWN = {
    *ManagedSpec.__struct_fields__,
    "provider_config_ref",
    "name",
    "repository_id",
    "organization",
    "archived",
    "auto_init",
    "template",
    "recreate_policy",
    "user_ids",
}
_NARROWED: dict[str, Any] = {
    "visibility": Annotated[
        Literal["private", "internal"] | None, doc("Who can see it. A change needs approval.")
    ]
}

Settings: Any = msgspec.defstruct(
    "Settings",
    [
        (each.name, _NARROWED.get(each.name, each.type), None)
        for each in msgspec.structs.fields(RepositorySpec)
        if each.name not in _ITS_OWN
    ],
    bases=(Value,),
    frozen=True,
    kw_only=True,
)
