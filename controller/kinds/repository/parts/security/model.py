"""A repository's security features as the spec declares them."""

from typing import Annotated

from controller.api.fields import Value, doc


class Security(Value, frozen=True, kw_only=True):
    advanced_security: Annotated[
        bool | None, doc("GitHub Advanced Security, where it is sold as one product.")
    ] = None
    code_security: Annotated[
        bool | None, doc("GitHub Code Security, where it is sold by itself.")
    ] = None
    secret_scanning: Annotated[bool | None, doc("Alerts for secrets in the repository.")] = None
    secret_scanning_push_protection: Annotated[
        bool | None, doc("Refuses pushes that hold a secret. It needs secret scanning.")
    ] = None
    dependabot_security_updates: Annotated[
        bool | None, doc("Pull requests for vulnerable dependencies. It needs Dependabot alerts.")
    ] = None
    private_vulnerability_reporting: Annotated[
        bool | None, doc("Anyone can report a vulnerability privately. For public repositories.")
    ] = None

    @property
    def declared(self) -> dict[str, bool]:
        """By GitHub's name for each. A feature comes after the one that it needs."""
        values = {name: getattr(self, name) for name in self.__struct_fields__}
        return {name: value for name, value in values.items() if value is not None}

    def problem(self, alerts: bool | None) -> str | None:
        if self.secret_scanning_push_protection and self.secret_scanning is False:
            return (
                "spec.security.secretScanningPushProtection: needs secretScanning, which is false"
            )
        if self.dependabot_security_updates and alerts is False:
            return (
                "spec.security.dependabotSecurityUpdates: needs spec.vulnerabilityAlerts, which "
                "is false"
            )
        return None
