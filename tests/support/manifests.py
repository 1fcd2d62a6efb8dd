"""The smallest valid manifest of each kind. Keyword arguments are laid over its spec.

Parents are given as manifests. `meta` names the Kubernetes object, which otherwise takes its name
from the thing in GitHub.
"""

import base64
import re

from sandbox.kube import reference
from sandbox.manager import API_VERSION


def name_of(obj):
    return obj["metadata"]["name"]


def ref(obj):
    return {"name": name_of(obj)}


def key_ref(secret, key="token"):
    return {"namespace": secret["metadata"]["namespace"], "name": name_of(secret), "key": key}


def encoded(data):
    raw = {
        key: value if isinstance(value, bytes) else value.encode() for key, value in data.items()
    }
    return {key: base64.b64encode(value).decode() for key, value in raw.items()}


class Manifests:
    def __init__(self, namespace, provider_name):
        self.namespace = namespace
        self.provider_name = provider_name

    def object(self, kind, stem, spec, /, meta=None, **overrides):
        name = meta or re.sub(r"[^a-z0-9]+", "-", stem.lower()).strip("-")
        return {**reference(API_VERSION, kind, name, self.namespace), "spec": spec | overrides}

    def source(self, name, **data):
        """A Kubernetes Secret."""
        return {**reference("v1", "Secret", name, self.namespace), "data": encoded(data)}

    def provider(self, remote, secret, /, meta=None, **overrides):
        spec = {
            "organization": remote.login,
            "apiURL": remote.api_url,
            "credentials": {"secretRef": key_ref(secret)},
        }
        head = reference(API_VERSION, "GitHubProviderConfig", meta or self.provider_name)
        return {**head, "spec": spec | overrides}

    def repository(self, name="api", **overrides):
        spec = {"providerConfigRef": self.provider_name, "name": name}
        return self.object("GitHubRepository", name, spec, **overrides)

    def organization_settings(self, **overrides):
        spec = {"providerConfigRef": self.provider_name}
        return self.object("GitHubOrganization", "settings", spec, **overrides)

    def ruleset(self, repository, name="main", **overrides):
        spec = {
            "repositoryRef": ref(repository),
            "name": name,
            "enforcement": "active",
            "conditions": {"refName": {"include": ["~DEFAULT_BRANCH"]}},
            "rules": [{"type": "deletion"}],
        }
        return self.object("GitHubRepositoryRuleset", name, spec, **overrides)

    def organization_ruleset(self, name="baseline", covering=None, **overrides):
        """`covering` is the selector of repositories, or a list of them."""
        if isinstance(covering, list):
            covering = {"repositoryRefs": [*map(ref, covering)]}
        selector = covering or {"repositoryName": {"include": ["svc-*"]}}
        spec = {
            "providerConfigRef": self.provider_name,
            "name": name,
            "enforcement": "active",
            "conditions": {"refName": {"include": ["~DEFAULT_BRANCH"]}, **selector},
            "rules": [{"type": "deletion"}],
        }
        return self.object("GitHubOrganizationRuleset", name, spec, **overrides)

    def branch_protection(self, repository, pattern="main", **overrides):
        spec = {"repositoryRef": ref(repository), "pattern": pattern}
        return self.object("GitHubBranchProtection", pattern, spec, **overrides)

    def deploy_key(self, repository, key, title="flux", /, **overrides):
        """`key` is a public key, or a Secret or a ConfigMap that has one under `value`."""
        spec = {"repositoryRef": ref(repository), "title": title}
        if isinstance(key, str):
            spec["key"] = key
        else:
            field = {"Secret": "secretKeyRef", "ConfigMap": "configMapKeyRef"}[key["kind"]]
            spec["keyFrom"] = {field: {**ref(key), "key": "value"}}
        return self.object("GitHubDeployKey", title, spec, **overrides)

    def webhook(self, target, url, secret=None, /, **overrides):
        """`secret`, and `url` if it is not text, is a Secret that has it under `value`."""

        def source(holder):
            return {"secretKeyRef": {**ref(holder), "key": "value"}}

        spec = {"target": {"repositoryRef": ref(target)} if "kind" in target else target}
        spec |= {"url": url} if isinstance(url, str) else {"urlFrom": source(url)}
        spec |= {"secretFrom": source(secret)} if secret else {}
        return self.object("GitHubWebhook", "hook", spec, **overrides)

    def team_access(self, repository, slug, **overrides):
        spec = {"repositoryRef": ref(repository), "teamSlug": slug, "permission": "push"}
        return self.object("GitHubRepositoryTeamAccess", slug, spec, **overrides)

    def collaborator(self, repository, login, **overrides):
        spec = {"repositoryRef": ref(repository), "username": login, "permission": "push"}
        return self.object("GitHubRepositoryCollaborator", login, spec, **overrides)

    def member(self, login, **overrides):
        spec = {"providerConfigRef": self.provider_name, "username": login, "role": "member"}
        return self.object("GitHubOrganizationMember", login, spec, **overrides)

    def team(self, name="platform", **overrides):
        spec = {"providerConfigRef": self.provider_name, "name": name}
        return self.object("GitHubTeam", name, spec, **overrides)

    def membership(self, team, login, **overrides):
        spec = {"teamRef": ref(team), "username": login, "role": "member"}
        return self.object("GitHubTeamMembership", login, spec, **overrides)

    def environment(self, repository, name="production", **overrides):
        spec = {"repositoryRef": ref(repository), "name": name}
        return self.object("GitHubEnvironment", name, spec, **overrides)

    def secret(self, target, source, name="TOKEN", **overrides):
        """`target` is a repository, an environment, or what `organization` returns."""
        return self.actions_value("GitHubActionsSecret", target, source, name, **overrides)

    def dependabot_secret(self, target, source, name="TOKEN", **overrides):
        return self.actions_value("GitHubDependabotSecret", target, source, name, **overrides)

    def variable(self, target, source, name="REGION", **overrides):
        return self.actions_value("GitHubActionsVariable", target, source, name, **overrides)

    def actions_value(self, kind, target, source, name, key="value", **overrides):
        field = {"GitHubRepository": "repositoryRef", "GitHubEnvironment": "environmentRef"}
        spec = {
            "name": name,
            "valueFrom": {"secretKeyRef": {"name": name_of(source), "key": key}},
            "target": {field[target["kind"]]: ref(target)} if "kind" in target else target,
        }
        return self.object(kind, name, spec, **overrides)

    def organization(self, *selected, **overrides):
        """The organisation as a target; with repositories, for those alone."""
        target = {"providerConfigRef": self.provider_name}
        if selected:
            target |= {"visibility": "selected", "selectedRepositoryRefs": [*map(ref, selected)]}
        return {"organization": target | overrides}
