"""A value that a spec takes from a Secret or from a ConfigMap."""

from typing import Annotated, ClassVar

from controller.api.fields import Validation, Value, doc, exactly_one_of
from controller.api.references import ConfigMapKey, LocalKey, SourceRef


class SecretOrConfigMap(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("secretKeyRef", "configMapKeyRef"),
    )

    secret_key_ref: Annotated[LocalKey | None, doc("A key of a Secret, used byte for byte.")] = None
    config_map_key_ref: Annotated[ConfigMapKey | None, doc("A key of a ConfigMap.")] = None

    def within(self, namespace: str) -> SourceRef | None:
        key = self.secret_key_ref or self.config_map_key_ref
        return key.within(namespace) if key else None
