"""Random sets of manifests over one small cast, and an account of GitHub to check a plan against.

Any set may follow any other. A name that ends in `RENAMED` is the same thing as the one without.
"""

import json
import re

from tests.support.manifests import ref
from tests.support.planning import config_map

RENAMED = "-renamed"
CUSTOM_ROLES = {"auditor": "read"}
_ROLES = ("pull", "read", "triage", "write", "push", "maintain", "admin")


class Cast:
    def __init__(self, world):
        github = world.github
        self.new, self.value = world.new, world.secret_value
        self.members = [github.member(f"user-{n}") for n in range(3)]
        github.configure(auto_accept=True, custom_roles=CUSTOM_ROLES)
        self.joiner, self.guest = github.outsider("joiner"), github.outsider("guest")
        github.rest("POST", f"/orgs/{github.login}/repos", {"name": "app", "private": True})
        for branch in ("main", "next"):
            github.simulator.push(github.org, "app", branch)

    def draw(self, random):
        return list(_Draw(self, random).everything())


class _Draw:
    def __init__(self, cast, random):
        self.cast, self.new, self.random = cast, cast.new, random

    def one(self, *choices):
        return self.random.choice(choices)

    def often(self):
        return self.random.random() < 0.8

    def some(self, **choices):
        return {name: self.one(*values) for name, values in choices.items() if self.often()}

    def policy(self, destructive):
        return {"deletionPolicy": self.one("Orphan", destructive, destructive)}

    def name(self, stem):
        return {"meta": stem, "name": stem + self.one("", RENAMED)}

    def everything(self):
        yield from self.people()
        app = self.repository(
            self.new.repository("app"), **self.some(defaultBranch=("main", "next"))
        )
        repositories = [app]
        if self.often():
            made = self.new.repository(**self.name("lib"), deletionPolicy="Delete")
            repositories.append(self.repository(made))
        places = []
        for repository in repositories:
            inside = [repository, *self.inside(repository)]
            places += (
                it for it in inside if it["kind"] in ("GitHubRepository", "GitHubEnvironment")
            )
            yield from inside
        if self.often():
            archived = self.one(True, False)
            yield self.new.repository("attic", archived=archived, **self.policy("Archive"))
        shared = self.new.organization(visibility=self.one("all", "private"))
        yield from self.values(places, [shared, self.new.organization(self.one(*repositories))])

    def people(self):
        new, cast = self.new, self.cast
        if self.often():
            yield new.member(cast.joiner, role=self.one("member", "admin"), **self.policy("Revoke"))
        yield new.team("crew", **self.some(description=("", "one", "two")))
        teams = [new.team("root")]
        for named in (self.name("middle"), {"name": "leaf"}):
            if self.often():
                above = self.one({}, *map(ref, teams))
                teams.append(new.team(**named, parentTeamRef=above, deletionPolicy="Delete"))
        yield from teams
        for login in cast.members[:2]:
            if self.often():
                role = self.one("member", "maintainer")
                yield new.membership(self.one(*teams), login, role=role, **self.policy("Revoke"))

    def repository(self, made, **more):
        both = (True, False)
        made["spec"] |= more | self.some(
            description=("", "one", "two"),
            homepage=("https://one.example", "https://two.example"),
            topics=([], ["a"], ["b", "a"]),
            vulnerabilityAlerts=both,
            allowForking=both,
            webCommitSignoffRequired=both,
            deleteBranchOnMerge=both,
            features=[self.some(wiki=both, issues=both)],
            mergeOptions=[self.some(allowUpdateBranch=both, allowRebaseMerge=both)],
        )
        return made

    def inside(self, repository):
        new, cast, stem = self.new, self.cast, repository["metadata"]["name"]
        role = self.one(*_ROLES, *CUSTOM_ROLES)
        yield new.team_access(repository, "crew", meta=stem, permission=role)
        if self.often():
            spec = {"permission": self.one(*_ROLES), **self.policy("Revoke")}
            yield new.team_access(repository, "root", meta=f"{stem}-root", **spec)
        if self.often():
            spec = {"permission": self.one(*_ROLES), **self.policy("Revoke")}
            yield new.collaborator(repository, cast.guest, meta=stem, **spec)
        if self.often():
            yield self.ruleset(repository, stem)
        if self.often():
            reviewers = [{"teamSlug": "crew"}, {"username": cast.members[2]}]
            policies = ({}, {"protectedBranches": True}, {"branches": ["main"], "tags": ["v*"]})
            spec = self.some(
                waitTimer=(0, 5, 10),
                reviewers=(reviewers[:1], reviewers[1:], reviewers),
                preventSelfReview=(True, False),
                canAdminsBypass=(True, False),
                deploymentBranchPolicy=(*policies, {"branches": ["next"], "tags": []}),
            )
            yield new.environment(repository, meta=stem, **spec, **self.policy("Delete"))

    def ruleset(self, repository, stem):
        reviews = {"required_approving_review_count": self.one(1, 2)}
        rules = [{"type": "pull_request", "parameters": reviews}, {"type": "deletion"}]
        return self.new.ruleset(
            repository,
            "guard" + self.one("", RENAMED),
            meta=stem,
            enforcement=self.one("active", "disabled"),
            rules=rules[: self.one(1, 2)],
            conditions={"refName": {"include": [self.one("~ALL", "~DEFAULT_BRANCH")]}},
            deletionPolicy="Delete",
            **self.some(bypassActors=([], [{"actorType": "Team", "teamSlug": "crew"}])),
        )

    def values(self, places, shared):
        def target(stem):
            """A value can move between scopes, but not from one repository to another."""
            return self.one(*shared, *(it for it in places if it["metadata"]["name"] == stem))

        new = self.new
        source = new.source("values", value=self.cast.value())
        yield source
        yield config_map("values", new.namespace, value=self.one("one", "two"))
        if self.often():
            yield new.secret(target("app"), source, **self.policy("Revoke"))
        origins = {
            "PRIVATE": {"valueFrom": {"secretKeyRef": {"name": "values", "key": "value"}}},
            "MAPPED": {"valueFrom": {"configMapKeyRef": {"name": "values", "key": "value"}}},
            "INLINE": {"value": self.one("one", "two")},
        }
        for name, origin in origins.items():
            if self.often():
                stem = "app" if name == "MAPPED" else "lib"
                made = new.variable(target(stem), source, name, **self.policy("Revoke"))
                del made["spec"]["valueFrom"]
                yield made | {"spec": made["spec"] | origin}


def same_name(value):
    return json.loads(json.dumps(value).replace(RENAMED, ""))


def things(state):
    """{subject: (the subjects that it goes with, {field: value})}, in the words of a plan."""
    found = {}
    for subject, within, fields in _things(state):
        renamed = {"name": fields["name"]} if "name" in fields else {}
        found[same_name(subject)] = same_name(within), same_name(fields) | renamed
    return found


def _things(state):
    org = state["login"]
    for login, member in state["members"].items():
        yield f"membership of {login} in {org}", [], {"role": member["role"]}
    for slug, team in state["teams"].items():
        fields = {name: team[name] or "" for name in ("name", "description", "privacy")}
        yield f"team {slug}", [], fields | {"parentTeamRef": team["parent"] or ""}
        for login, role in team["members"].items():
            yield f"membership of {login} in the team {slug}", [f"team {slug}"], {"role": role}
    yield from _values(state, org, [])
    for name, repository in state["repositories"].items():
        yield from _in_repository(name, repository, state["teams"])


def _in_repository(name, repository, teams):
    within = [f"repository {name}"]
    yield within[0], [], _settings(repository)
    grants = {f"the team {slug}": role for slug, role in repository["teams"].items()}
    for who, role in (grants | repository["collaborators"]).items():
        permission = {"read": "pull", "write": "push"}.get(role, role)
        yield f"access of {who} to {name}", within, {"permission": permission}
    for title, ruleset in repository["rulesets"].items():
        yield f"ruleset {title} of {name}", within, _rules(ruleset, teams)
    yield from _values(repository, name, within)
    for title, environment in repository["environments"].items():
        subject = f"environment {title} of {name}"
        yield subject, within, _protection(environment)
        yield from _values(environment, f"{name}/{title}", [*within, subject])


def _camel(name):
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def _settings(repository):
    def field(name):
        if name.startswith("has_"):
            return f"features.{name.removeprefix('has_')}"
        merging = "merge" in name.split("_")[:-1] or name.startswith("allow_")
        return ("mergeOptions." if merging and name != "allow_forking" else "") + _camel(name)

    plain = {n: v for n, v in repository.items() if not isinstance(v, dict | list)}
    fields = {field(n): "" if v is None else v for n, v in plain.items() if not n.endswith("_at")}
    # Archiving turns alerts off by itself.
    if repository["name"] == "attic":
        del fields["vulnerabilityAlerts"]
    return fields | {"topics": sorted(repository["topics"])}


def _rules(ruleset, teams):
    slugs = {team["id"]: slug for slug, team in teams.items()}
    actors = ruleset["bypass_actors"]
    return {
        **{name: ruleset[name] for name in ("name", "target", "enforcement")},
        "conditions.refName": ruleset["conditions"]["ref_name"],
        "bypassActors": [f"Team {slugs[it['actor_id']]} {it['bypass_mode']}" for it in actors],
        "rules": sorted(rule["type"] for rule in ruleset["rules"]),
        **{
            f"rules.{rule['type']}.{name}": value
            for rule in ruleset["rules"]
            for name, value in (rule.get("parameters") or {}).items()
        },
    }


def _protection(environment):
    policy, reviewers = environment["deployment_branch_policy"], environment["reviewers"]
    refs = "any" if not policy else "protected" if policy["protected_branches"] else "patterns"
    switches = ("wait_timer", "prevent_self_review", "can_admins_bypass")
    lists = {"branch": "branches", "tag": "tags"}
    return {
        **{_camel(name): environment[name] for name in switches},
        "reviewers": sorted(f"{it['type'].lower()} {it['name']}" for it in reviewers),
        "deploymentBranchPolicy": refs,
        **{
            f"deploymentBranchPolicy.{lists[it['type']]}[{it['name']}]": True
            for it in environment["branch_policies"]
        },
    }


def _values(holder, place, within):
    for noun in ("secret", "variable"):
        for name, held in holder[f"{noun}s"].items():
            fields = {"value": held["value"], "visibility": held.get("visibility")}
            if held.get("visibility") == "selected":
                fields["selectedRepositoryRefs"] = sorted(held["repositories"])
            yield f"{noun} {name} of {place}", within, fields
