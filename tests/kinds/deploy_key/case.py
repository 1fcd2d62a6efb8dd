from tests.kinds.case import Case
from tests.kinds.deploy_key.keys import fingerprint, public_key


class DeployKey(Case):
    id = "deploy-key"
    kind = "GitHubDeployKey"
    parent_kind = "GitHubRepository"
    finalizer = "deploy-key-finalizer"
    destructive_policy = "Revoke"
    created, updated, available = "DeployKeyCreated", "DeployKeyUpdated", "DeployKeyAvailable"
    setting, declared = None, "Flux"  # GitHub cannot edit a key; this folder tests replacing one

    def describe(self):
        if not self.github.live:
            self.github.configure(keys_of_deleted_repositories="freed")
        repository = self.add_repository()
        self.key = public_key(self.repository_path)
        return self.new.deploy_key(repository, self.key, self.declared)

    @property
    def path(self):
        return f"{self.repository_path}/keys/{self._listed()['id']}"

    def read(self):
        return (found := self._listed()) and found["title"]

    def put(self, value, key=None):
        body = {"key": key or self.key, "title": value, "read_only": True}
        self.github.rest("POST", f"{self.repository_path}/keys", body)

    def put_namesake(self):
        self.put(self.declared, public_key(self.repository_path, "namesake"))

    def status(self):
        return {
            "keyID": self.field("id"),
            "repository": self.repository_name,
            "fingerprint": fingerprint(self.key),
            "title": self.declared,
            "readOnly": True,
        }

    def _listed(self):
        return self.listed(f"{self.repository_path}/keys", "key", self.key)


CASES = (DeployKey,)
