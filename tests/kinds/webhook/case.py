from tests.kinds.case import Case


class Webhook(Case):
    kind = "GitHubWebhook"
    finalizer = "webhook-finalizer"
    destructive_policy = "Delete"
    created, updated, available = "WebhookCreated", "WebhookUpdated", "WebhookAvailable"
    setting, declared, other = "events", ["push"], ["issues", "push"]
    scope: str

    def describe(self):
        self.url = f"https://{self.github.name('ci')}.example.com/hook"
        target, root = self.describe_target()
        self.collection_path = f"{root}/hooks"
        self.github.remove_afterwards(lambda: self._listed() and self.path)
        # Inactive, so that a live run has nothing delivered.
        return self.new.webhook(target, self.url, events=self.declared, active=False)

    @property
    def path(self):
        return f"{self.collection_path}/{self._listed()['id']}"

    def read(self):
        return (found := self._listed()) and sorted(found["events"])

    def put(self, value):
        body = {"config": {"url": self.url}, "events": value, "active": False}
        if self._listed():
            self.github.rest("PATCH", self.path, body)
        else:
            self.github.rest("POST", self.collection_path, {"name": "web", **body})

    def status(self):
        return {
            "hookID": self.field("id"),
            "host": self.url.split("/")[2],
            "targetScope": self.scope,
            "active": False,
            "hasSecret": False,
        }

    def _listed(self):
        hooks = self.github.find(self.collection_path) or []
        return next((each for each in hooks if each["config"].get("url") == self.url), None)


class OfRepository(Webhook):
    id = "repository-webhook"
    scope, parent_kind = "repository", "GitHubRepository"

    def describe_target(self):
        return self.add_repository(), self.repository_path


class OfOrganization(Webhook):
    id = "organization-webhook"
    scope = "organization"

    def describe_target(self):
        return self.new.organization(), f"/orgs/{self.github.login}"


CASES = (OfRepository, OfOrganization)
