"""Each collection of `spec.undeclared`: how a thing gets into it by hand, and what declares one."""

from sandbox.github.ssh import new_public_key
from tests.kinds.branch_protection.rules import Rules
from tests.kinds.shared.roles import assign, assignment
from tests.offline.organisation import create_repository, create_team, put_secret

REPOSITORY, ENVIRONMENT = "GitHubRepository", "GitHubEnvironment"
TEAM, ORGANIZATION = "GitHubTeam", "GitHubOrganization"
DELETION = [{"type": "deletion"}]
EVERYTHING = {"include": ["~ALL"], "exclude": []}


class Sample:
    """One collection of one kind, in the repository or team that is called `place`."""

    kind: str
    collection: str
    # True if a name in another letter case is another thing.
    has_case = False
    # `rename(name)` changes a thing's name in GitHub, and returns the new one.
    rename = None

    def __init__(self, github, place="api"):
        self.github, self.place = github, place
        self.organization = f"/orgs/{github.login}"
        self.repository = f"/repos/{github.login}/{place}"
        self.root = {
            REPOSITORY: self.repository,
            ENVIRONMENT: f"{self.repository}/environments/production",
            TEAM: f"{self.organization}/teams/{place}",
            ORGANIZATION: self.organization,
        }[self.kind]

    def add(self, stem):
        """Make a thing by hand, and return the name that it is reported under."""
        raise NotImplementedError

    def declare(self, new, name):
        """What declares a thing. The last manifest is the one that names it."""
        raise NotImplementedError

    def held(self):
        """The names of the things that GitHub has."""
        return set(self.state()[self.collection])

    def owners(self, new):
        """The object that has the collection, after its parents."""
        repository = new.repository(self.place)
        return {
            REPOSITORY: [repository],
            ENVIRONMENT: [repository, new.environment(repository, meta=f"{self.place}-production")],
            TEAM: [new.team(self.place)],
            ORGANIZATION: [new.organization_settings()],
        }[self.kind]

    def parent(self, new):
        return new.organization() if self.kind == ORGANIZATION else self.owners(new)[-1]

    def state(self):
        state = self.github.state()
        if self.kind in (ORGANIZATION, TEAM):
            return state["teams"][self.place] if self.kind == TEAM else state
        state = state["repositories"][self.place]
        return state["environments"]["production"] if self.kind == ENVIRONMENT else state


class People(Sample):
    def rename(self, name):
        self.github.simulator.rename_user(name, f"{name}-2")
        return f"{name}-2"


class Members(People):
    kind, collection = ORGANIZATION, "members"

    def add(self, stem):
        return self.github.member(stem)

    def declare(self, new, name):
        return [new.member(name)]

    def held(self):
        return super().held() - {self.github.org.owner}


class Invitees(Members):
    def add(self, stem):
        login = self.github.outsider(stem)
        self.github.rest("PUT", f"{self.root}/memberships/{login}", {})
        return login

    def held(self):
        return set(self.github.state()["invitations"])


class TeamMembers(Members):
    kind = TEAM

    def add(self, stem):
        return self.join(self.github.member(stem))

    def join(self, login):
        self.github.rest("PUT", f"{self.root}/memberships/{login}", {})
        return login

    def declare(self, new, name):
        return [new.membership(self.parent(new), name)]


class TeamInvitees(Invitees):
    kind = TEAM
    declare = TeamMembers.declare

    def held(self):
        return {each["login"] for each in self.github.find(f"{self.root}/invitations")}


class Collaborators(People):
    kind, collection = REPOSITORY, "collaborators"

    def add(self, stem):
        return self.grant(self.github.member(stem))

    def grant(self, login):
        self.github.rest("PUT", f"{self.repository}/collaborators/{login}", {"permission": "push"})
        return login

    def declare(self, new, name):
        return [new.collaborator(new.repository(self.place), name)]


class RepositoryInvitees(Collaborators):
    def add(self, stem):
        return self.grant(self.github.outsider(stem))

    def held(self):
        return set(self.state()["invitations"])


class Outsiders(Collaborators):
    kind, collection = ORGANIZATION, "outsideCollaborators"

    def add(self, stem):
        login = self.grant(self.github.outsider(stem))
        self.github.simulator.accept_invitation(self.github.org, login, self.place)
        return login

    def owners(self, new):
        return [new.repository(self.place), new.organization_settings()]

    def held(self):
        return {each["login"] for each in self.github.find(f"{self.root}/outside_collaborators")}


class UserRoles(People):
    kind, collection = ORGANIZATION, "roleAssignments"
    role, sort, field = "all_repo_triage", "users", "username"

    def holder(self, stem):
        return self.github.member(stem)

    def add(self, stem):
        return self.give(self.holder(stem))

    def give(self, holder):
        assign(self.github, self.role, f"{self.sort}/{holder}")
        return f"{self.role}/{holder}"

    def declare(self, new, name):
        role, holder = name.split("/")
        return [assignment(new, role, **{self.field: holder})]

    def rename(self, name):
        return f"{self.role}/{super().rename(name.split('/')[1])}"

    def held(self):
        given = self.state()["organization_roles"].items()
        return {f"{role}/{each}" for role, holders in given for each in holders[self.sort]}


class Teams(Sample):
    kind, collection = ORGANIZATION, "teams"

    def add(self, stem):
        return create_team(self.github, stem)["slug"]

    def declare(self, new, name):
        return [new.team(name)]

    def rename(self, name):
        return self.github.rest("PATCH", f"{self.organization}/teams/{name}", {"name": "New"})[
            "slug"
        ]


class TeamRoles(UserRoles):
    sort, field = "teams", "teamSlug"
    holder = Teams.add

    def rename(self, name):
        return f"{self.role}/{Teams.rename(self, name.split('/')[1])}"


class TeamGrants(Teams):
    kind = REPOSITORY

    def add(self, stem):
        return self.grant(super().add(stem), "push")

    def grant(self, slug, role):
        path = f"{self.organization}/teams/{slug}{self.repository}"
        self.github.rest("PUT", path, {"permission": role})
        return slug

    def declare(self, new, name):
        return [new.team_access(self.parent(new), name)]


class Repositories(Sample):
    kind, collection = ORGANIZATION, "repositories"

    def add(self, stem):
        create_repository(self.github, stem)
        return stem

    def declare(self, new, name):
        return [new.repository(name)]

    def rename(self, name):
        return self.github.rest("PATCH", f"/repos/{self.github.login}/{name}", {"name": "new"})[
            "name"
        ]


class Rulesets(Sample):
    kind, collection = REPOSITORY, "rulesets"

    def add(self, stem):
        chosen = {"repository_name": EVERYTHING} if self.kind == ORGANIZATION else {}
        body = {"name": stem, "enforcement": "active", "rules": DELETION}
        body["conditions"] = {"ref_name": EVERYTHING, **chosen}
        return self.github.rest("POST", f"{self.root}/rulesets", body)["name"]

    def declare(self, new, name):
        return [new.ruleset(self.parent(new), name)]

    def rename(self, name):
        number = self.state()["rulesets"][name]["id"]
        return self.github.rest("PUT", f"{self.root}/rulesets/{number}", {"name": "new"})["name"]


class OrganizationRulesets(Rulesets):
    kind = ORGANIZATION

    def declare(self, new, name):
        return [new.organization_ruleset(name)]


class Protections(Sample):
    kind, collection = REPOSITORY, "branchProtections"
    has_case = True

    def add(self, stem):
        Rules(self.github, self.place).add(f"{stem}/*")
        return f"{stem}/*"

    def declare(self, new, name):
        return [new.branch_protection(self.parent(new), name)]

    def rename(self, name):
        Rules(self.github, self.place).edit(name, pattern="new")
        return "new"

    def held(self):
        return set(self.state()["branch_protections"])


class Environments(Sample):
    kind, collection = REPOSITORY, "environments"

    def add(self, stem):
        return self.github.rest("PUT", f"{self.root}/environments/{stem}%2F1", {})["name"]

    def declare(self, new, name):
        return [new.environment(self.parent(new), name)]


class Secrets(Sample):
    kind, collection = REPOSITORY, "secrets"
    declaring, store = "GitHubActionsSecret", "/actions"

    @property
    def within(self):
        return self.root + ("" if self.kind == ENVIRONMENT else self.store)

    @property
    def sharing(self):
        return {"visibility": "all"} if self.kind == ORGANIZATION else {}

    def add(self, stem):
        put_secret(self.github, self.within, stem, **self.sharing)
        return stem.upper()

    def declare(self, new, name):
        source = new.source("source", value="text")
        return [source, new.actions_value(self.declaring, self.parent(new), source, name)]


class DependabotSecrets(Secrets):
    collection = "dependabotSecrets"
    declaring, store = "GitHubDependabotSecret", "/dependabot"

    def held(self):
        return set(self.state()["dependabot_secrets"])


class Variables(Secrets):
    collection, declaring = "variables", "GitHubActionsVariable"

    def add(self, stem):
        body = {"name": stem, "value": "text", **self.sharing}
        self.github.rest("POST", f"{self.within}/variables", body)
        return stem.upper()


class Webhooks(Sample):
    kind, collection = REPOSITORY, "webhooks"
    has_case = True

    def add(self, stem):
        body = {"name": "web", "config": {"url": f"https://{stem}.invalid/hook"}, "active": False}
        self.github.rest("POST", f"{self.root}/hooks", body)
        return f"{stem}.invalid"

    def declare(self, new, name):
        return [new.webhook(self.parent(new), f"https://{name}/hook")]

    def rename(self, name):
        [number] = (each["id"] for each in self.state()["hooks"] if name in each["url"])
        self.github.rest(
            "PATCH", f"{self.root}/hooks/{number}/config", {"url": "https://new.invalid"}
        )
        return "new.invalid"

    def held(self):
        return {each["url"].split("/")[2] for each in self.state()["hooks"]}


class DeployKeys(Sample):
    kind, collection = REPOSITORY, "deployKeys"

    def add(self, stem):
        body = {"key": new_public_key(), "title": stem, "read_only": True}
        return self.github.rest("POST", f"{self.root}/keys", body)["title"]

    def declare(self, new, name):
        everywhere = self.github.state()["repositories"].values()
        keys = {it["title"]: it["key"] for each in everywhere for it in each["deploy_keys"]}
        return [new.deploy_key(self.parent(new), keys[name.lower()], name)]

    def held(self):
        return {each["title"] for each in self.state()["deploy_keys"]}


class Labels(Sample):
    kind, collection = REPOSITORY, "labels"

    def add(self, stem):
        return self.github.rest("POST", f"{self.root}/labels", {"name": f"{stem} 100%"})["name"]

    def declare(self, new, name):
        return [new.repository(self.place, labels=[{"name": name}])]

    def rename(self, name):
        path = f"{self.root}/labels/{name.replace('%', '%25').replace(' ', '%20')}"
        return self.github.rest("PATCH", path, {"new_name": "new 100%"})["name"]

    def held(self):
        return {name for name in super().held() if name.endswith("%")}


class Autolinks(Sample):
    kind, collection = REPOSITORY, "autolinks"
    template = "https://tickets.invalid/<num>"

    def add(self, stem):
        body = {"key_prefix": f"{stem}-", "url_template": self.template}
        return self.github.rest("POST", f"{self.root}/autolinks", body)["key_prefix"]

    def declare(self, new, name):
        links = [{"keyPrefix": name, "urlTemplate": self.template}]
        return [new.repository(self.place, autolinks=links)]


def _of(kind, sample):
    return type(kind.removeprefix("GitHub") + sample.__name__, (sample,), {"kind": kind})


SAMPLES = (
    *(
        Members,
        Invitees,
        Outsiders,
        Teams,
        UserRoles,
        TeamRoles,
        OrganizationRulesets,
        Repositories,
    ),
    *(_of(ORGANIZATION, each) for each in (Webhooks, Secrets, Variables)),
    *(TeamGrants, Collaborators, RepositoryInvitees, Rulesets, Protections, Environments),
    *(Secrets, Variables, DependabotSecrets, Webhooks, DeployKeys, Labels, Autolinks),
    *(_of(ENVIRONMENT, each) for each in (Secrets, Variables)),
    *(TeamMembers, TeamInvitees),
)
