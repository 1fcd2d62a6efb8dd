import base64

from nacl.public import PublicKey, SealedBox

from tests.kinds.shared.actions import ActionsValue, InEnvironment, InOrganization, InRepository


class Unknown:
    """The value of a live secret: it exists, and could be anything."""

    def __eq__(self, other):
        return other is not None

    __hash__ = None


class Secret(ActionsValue):
    kind = "GitHubActionsSecret"
    finalizer = "actions-secret-finalizer"
    created, updated, available = "SecretCreated", "SecretUpdated", "SecretAvailable"
    collection, name_field = "secrets", "secretName"
    dumped_as = "secrets"
    readable = False

    def read(self):
        if not self.github.find(self.path):
            return None
        if self.github.live:
            return Unknown()
        return self.within(self.github.state())[self.dumped_as][self.name]["value"]

    def put(self, value, name=None):
        self.github.let_a_second_pass()
        key = self.github.rest("GET", f"{self.collection_path}/public-key")
        sealed = SealedBox(PublicKey(base64.b64decode(key["key"]))).encrypt(value.encode())
        body = {"key_id": key["key_id"], "encrypted_value": base64.b64encode(sealed).decode()}
        self.github.rest(
            "PUT", f"{self.collection_path}/{name or self.name}", body | self._extras()
        )

    def status(self):
        return super().status() | {"remoteUpdatedAt": self.field("updated_at")}


class RepositorySecret(InRepository, Secret):
    id = "repository-secret"


class EnvironmentSecret(InEnvironment, Secret):
    id = "environment-secret"


class OrganizationSecret(InOrganization, Secret):
    id = "organization-secret"


CASES = (RepositorySecret, EnvironmentSecret, OrganizationSecret)
