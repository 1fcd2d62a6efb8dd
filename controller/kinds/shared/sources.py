"""A value that a spec takes from a Secret or from a ConfigMap."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from controller.api.fields import Validation, Value, doc, exactly_one_of
from controller.api.references import ConfigMapKey, LocalKey, SourceRef


class SecretOrConfigMap(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("secretKeyRef", "configMapKeyRef"),
    )

    secret_key_ref: Annotated[LocalKey | None, doc("A key of a Secret, used byte for byte.")] = None
    config_map_key_ref: Annotated[ConfigMapKey | None, doc("A key of a ConfigMap.")] = None

    @property
    def key(self) -> LocalKey | ConfigMapKey | None:
        return self.secret_key_ref or self.config_map_key_ref


class FromSecret(Value, frozen=True, kw_only=True):
    secret_key_ref: Annotated[LocalKey, doc("A key of a Secret, used byte for byte.")]

    @property
    def key(self) -> LocalKey:
        return self.secret_key_ref


def sources_in(
    namespace: str, fields: Mapping[str, SecretOrConfigMap | FromSecret | None]
) -> dict[str, SourceRef]:
    """What a spec's `sources` returns: those of the fields that are set."""
    return {name: it.key.within(namespace) for name, it in fields.items() if it and it.key}
