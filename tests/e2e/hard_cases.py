"""One pull request with every kind of trouble in it, where `plan` and the operator could differ.

No case touches another's resources, so one run of the operator serves them all.
"""

from tests.e2e.estates import RENAMED
from tests.support.planning import edited

CONFLICT, MISSING = "OwnershipConflict", "DependencyUnavailable"
DELETE, REVOKE = {"deletionPolicy": "Delete"}, {"deletionPolicy": "Revoke"}
OBSERVE = {"managementPolicy": "Observe"}


class HardCases:
    def __init__(self, world):
        self.world, self.github, self.new = world, world.github, world.new
        self.base, self.head = [], []
        # The objects that cannot become Ready, or cannot go, each with the reason.
        self.errors = []
        self.app = self.kept(self.new.repository("app"))
        self.conflicts()
        self.missing_references()
        self.moves()
        self.removals()

    def case(self, before, after, error=None):
        self.base += filter(None, [before])
        self.head += filter(None, [after])
        if error:
            self.errors.append((after or before, error))
        return after or before

    def kept(self, manifest):
        return self.case(manifest, manifest)

    def variable(self, target, name, value="eu", **spec):
        made = self.new.variable(target, self.new.source("unused"), name, value=value, **spec)
        del made["spec"]["valueFrom"]
        return made

    def existing_variable(self, name):
        body = {"name": name, "value": "eu", "visibility": "all"}
        self.github.rest("POST", f"/orgs/{self.github.login}/actions/variables", body)

    def conflicts(self):
        """The newcomers' names sort first, which would win them a tie."""
        new, app, case = self.new, self.app, self.case
        twin = case(None, new.repository("APP", meta="a-twin", description="mine"), CONFLICT)
        case(None, new.environment(twin, "in-the-twin"), MISSING)

        case(None, self.variable(app, "WANTED", "first", meta="wanted-1"))
        case(None, self.variable(app, "WANTED", "second", meta="wanted-2"), CONFLICT)

        # Only the team's ID shows that the two grants are one.
        crew = new.team("crew")
        case(crew, edited(crew, name=f"crew{RENAMED}"))
        self.kept(new.team_access(app, "crew"))
        case(None, new.team_access(app, f"crew{RENAMED}", meta="a", permission="admin"), CONFLICT)

        self.existing_variable("WATCHED")
        everyone = new.organization(visibility="all")
        self.kept(self.variable(everyone, "WATCHED"))
        watcher = self.variable(everyone, "WATCHED", meta="a-watcher")
        case(edited(watcher, **OBSERVE), edited(watcher, value="mine"), CONFLICT)

    def missing_references(self):
        new, app, case = self.new, self.app, self.case
        nobody = [{"teamSlug": "nobody"}]
        guarded = case(None, new.environment(app, "guarded", reviewers=nobody), MISSING)
        plain = new.environment(app, "plain")
        case(plain, edited(plain, reviewers=nobody), MISSING)
        source = case(None, new.source("values", value=self.world.secret_value()))
        case(None, new.secret(guarded, source, "HELD_BACK"), MISSING)
        case(None, new.secret(app, source, "MISSPELT", key="valeu"), "SourceUnavailable")
        case(None, new.team_access(app, "nobody"), "ReconciliationFailed")
        actors = [{"actorType": "Team", "teamSlug": "nobody"}]
        case(None, new.ruleset(app, bypassActors=actors), "BypassActorUnavailable")
        case(None, new.collaborator(app, "no-such-login"), "ReconciliationFailed")

    def moves(self):
        new, app, case, variable = self.new, self.app, self.case, self.variable
        everyone = new.organization(visibility="all")
        case(variable(app, "MOVED", **REVOKE), variable(everyone, "MOVED", **REVOKE))
        case(variable(app, "COPIED"), variable(everyone, "COPIED"))

        # The old place is cleaned up although the new one is taken.
        self.kept(variable(everyone, "TAKEN"))
        mover = {"name": "TAKEN", "meta": "a-mover", **REVOKE}
        case(variable(app, **mover), variable(everyone, **mover), CONFLICT)

        # What was only observed is not cleaned up.
        self.existing_variable("SEEN")
        case(variable(everyone, "SEEN", **REVOKE, **OBSERVE), variable(app, "SEEN", **REVOKE))

        login, teams = self.github.member(), [self.kept(new.team(it)) for it in ("from", "to")]
        case(*(new.membership(team, login, **REVOKE) for team in teams))

    def removals(self):
        new, app, case = self.new, self.app, self.case
        case(new.environment(app, "doomed", **DELETE), None)
        case(new.environment(app, "orphaned"), None)
        case(new.repository("shelved", deletionPolicy="Archive", vulnerabilityAlerts=False), None)

        case(new.environment(app, "passed-on", **DELETE), None)
        case(None, new.environment(app, "passed-on", meta="heir", waitTimer=5))

        self.existing_variable("OBSERVED")
        everyone = new.organization(visibility="all")
        case(self.variable(everyone, "OBSERVED", **REVOKE, **OBSERVE), None)

        # GitHub would delete the child team, which no object declares, along with it.
        teams = f"/orgs/{self.github.login}/teams"
        root = self.github.rest("POST", teams, {"name": "root", "privacy": "closed"})
        self.github.rest("POST", teams, {"name": "leaf", "parent_team_id": root["id"]})
        case(new.team("root", **DELETE), None, "TeamInUse")
