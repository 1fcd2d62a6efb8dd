"""Branch protection rules in GraphQL: the nodes, and the three mutations.

A mutation that is refused changes nothing, and is answered with 200 and an error.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sandbox.github import protection, render
from sandbox.github.call import Call
from sandbox.github.errors import archived
from sandbox.github.graph.common import connection, failure, forbidden, guarded, user
from sandbox.github.model import App, BranchProtection, Json, Repo, Team, User
from sandbox.github.protection import ACTOR_LISTS, DEFAULTS
from sandbox.github.rest.rulesets import plan_refusal

ACTOR_TYPES = {"U": "User", "T": "Team", "A": "App"}


@dataclass(frozen=True)
class Protections:
    call: Call
    # Makes a team's node.
    team: Callable[[Call, Team], Json]

    def listed(self, repo: Repo, arguments: Json) -> Json:
        self._admit(repo, "read")
        rules = list(repo.branch_protections.values())
        return connection(arguments, rules, partial(self._node, repo))

    def mutations(self) -> Json:
        return {
            "createBranchProtectionRule": lambda arguments: self._create(arguments["input"]),
            "updateBranchProtectionRule": lambda arguments: self._update(arguments["input"]),
            "deleteBranchProtectionRule": lambda arguments: self._delete(arguments["input"]),
        }

    # Reading

    def _node(self, repo: Repo, rule: BranchProtection) -> Json:
        def allowances(name: str, arguments: Json) -> Json:
            listed = protection.actors(self.call.world, repo, rule.values[name])
            return connection(arguments, listed, lambda actor: {"actor": self._actor(repo, actor)})

        checks, apps = rule.values["requiredStatusChecks"], self.call.world.apps_by_id
        return {
            **rule.values,
            **{field: partial(allowances, name) for name, field in ACTOR_LISTS.items()},
            "__typename": "BranchProtectionRule",
            "id": render.node_id("BPR", repo.id, rule.id),
            "databaseId": rule.id,
            "pattern": rule.pattern,
            "requiredStatusCheckContexts": [context for context, _ in checks],
            "requiredStatusChecks": [
                {"context": context, "app": app and self._actor(repo, apps[app])}
                for context, app in checks
            ],
        }

    def _actor(self, repo: Repo, actor: protection.Actor) -> Any:
        call, credential = self.call, self.call.credential
        if isinstance(actor, User):
            return user(actor)
        if isinstance(actor, Team):
            return guarded(call, credential.may(repo.org, "members"), self.team(call, actor))
        identity = {"id": render.node_id("A", actor.id), "databaseId": actor.id}
        names = dict.fromkeys(("name", "slug"), actor.slug)
        return guarded(call, credential.sees_app(actor), {"__typename": "App"} | identity | names)

    # Writing

    def _create(self, given: Json) -> Json:
        prefix, ids = render.parse_node_id(given["repositoryId"])
        repo = self.call.repo_by_id(ids[0]) if prefix == "R" and ids else None
        if repo is None or self.call.now < repo.created + self.call.settings.read_lag:
            raise _unresolved(given["repositoryId"])
        self._admit(repo, "write")
        values = self._values(repo, None, given)
        rule = BranchProtection(self.call.world.next_id(), given["pattern"], values)
        repo.branch_protections[rule.id] = rule
        return self._announce(repo, rule, "created", given)

    def _update(self, given: Json) -> Json:
        repo, rule = self._find(given["branchProtectionRuleId"])
        rule.values = self._values(repo, rule, given)
        rule.pattern = given.get("pattern") or rule.pattern
        return self._announce(repo, rule, "edited", given)

    def _delete(self, given: Json) -> Json:
        repo, rule = self._find(given["branchProtectionRuleId"])
        del repo.branch_protections[rule.id]
        return self._announce(repo, rule, "deleted", given)

    def _find(self, node_id: str) -> tuple[Repo, BranchProtection]:
        prefix, ids = render.parse_node_id(node_id)
        repo = self.call.repo_by_id(ids[0]) if prefix == "BPR" and ids else None
        if repo is None or ids[-1] not in repo.branch_protections:
            raise _unresolved(node_id)
        self._admit(repo, "write")
        return repo, repo.branch_protections[ids[-1]]

    def _admit(self, repo: Repo, level: Any) -> None:
        if not self.call.credential.may(repo, "administration", level):
            raise forbidden(self.call)
        if refusal := plan_refusal(repo) or (level == "write" and repo.archived and archived()):
            raise failure("FORBIDDEN", str(refusal))

    def _values(self, repo: Repo, held: BranchProtection | None, given: Json) -> Json:
        _check(repo, held, given)
        sent = {name: given[name] for name in DEFAULTS if given.get(name) is not None}
        for name in ACTOR_LISTS.keys() & sent.keys():
            named = [self._reference(each) for each in sent[name]]
            able = protection.actors(self.call.world, repo, named)
            sent[name] = [(type(each).__name__, each.id) for each in able]
        contexts = given.get("requiredStatusCheckContexts")
        checks = sent.get("requiredStatusChecks", contexts and [{"context": it} for it in contexts])
        if checks is not None:
            sent["requiredStatusChecks"] = list(dict.fromkeys(map(self._check_of, checks)))
        return protection.written(held.values if held else None, sent, self.call.settings)

    def _reference(self, node_id: str) -> tuple[str, int]:
        world, (prefix, ids) = self.call.world, render.parse_node_id(node_id)
        org = world.orgs_by_id.get(ids[0]) if ids else None
        teams = org.teams if org else {}
        known: Json = {"U": world.users_by_id, "T": teams, "A": world.apps_by_id}
        if not ids or ids[-1] not in known.get(prefix, ()):
            raise _unresolved(node_id)
        return ACTOR_TYPES[prefix], ids[-1]

    def _check_of(self, given: Json) -> tuple[str, int | None]:
        """Without an App, a check is bound to the one that last reported it."""
        context, named = given["context"], given.get("appId")
        if named is None:
            slug = self.call.settings.status_reporters.get(context, "")
            reporter: App | None = self.call.world.apps_by_slug.get(slug)
            return context, reporter.id if reporter else None
        if named != "any" and self._reference(named)[0] != "App":
            raise _unresolved(named)
        return context, None if named == "any" else self._reference(named)[1]

    def _announce(self, repo: Repo, rule: BranchProtection, action: str, given: Json) -> Json:
        """Sends the webhook, and returns the mutation's payload."""
        summary = {"id": rule.id, "repository_id": repo.id, "name": rule.pattern}
        sender, webhooks = self.call.credential.user, self.call.world.webhooks
        event = "branch_protection_rule"
        webhooks.emit(repo.org, sender, event, action, rule=summary, repository=repo)
        return {
            "branchProtectionRule": self._node(repo, rule),
            "clientMutationId": given.get("clientMutationId"),
        }


def _check(repo: Repo, held: BranchProtection | None, given: Json) -> None:
    pattern, others = given.get("pattern"), repo.branch_protections.values()
    if pattern is not None and not pattern.strip():
        raise failure("UNPROCESSABLE", "Name can't be blank")
    if any(each.pattern == pattern and each is not held for each in others):
        raise failure("UNPROCESSABLE", f"Name already protected: {pattern}")
    if not 0 <= (given.get("requiredApprovingReviewCount") or 0) <= protection.MOST_APPROVALS:
        raise failure("UNPROCESSABLE", "Required approving review count must be from 0 to 6")
    if any(len(given.get(name) or ()) > protection.MOST_ACTORS for name in ACTOR_LISTS):
        raise failure("UNPROCESSABLE", "Only 100 users, teams and apps can be specified.")


def _unresolved(node_id: str) -> Exception:
    return failure("NOT_FOUND", f"Could not resolve to a node with the global id of '{node_id}'")
