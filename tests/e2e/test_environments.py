"""An environment's protection, and the secrets that wait for it."""

import pytest

from tests.e2e.walk import walk
from tests.offline.organisation import create_team
from tests.support.world import message

both_readings = pytest.mark.parametrize("omitted", ["reset", "keep"])
BY_PATTERN = {"protected_branches": False, "custom_branch_policies": True}
PROTECTED = {"protected_branches": True, "custom_branch_policies": False}
UNSET = {
    "waitTimer": 0,
    "reviewers": [],
    "preventSelfReview": False,
    "canAdminsBypass": True,
    "deploymentBranchPolicy": {"branches": None, "tags": None},
}


class Production:
    """A repository, a team and a user who may review, and a fully protected environment."""

    def __init__(self, world):
        self.github = github = world.github
        self.api = world.new.repository()
        world.establish(self.api)
        repository = f"/repos/{github.login}/api"
        self.path = f"{repository}/environments/production"
        self.team = create_team(github, "crew", repository)
        self.user = github.rest("GET", f"/users/{github.member()}")
        self.spec = {
            "waitTimer": 30,
            "reviewers": [{"teamSlug": "crew"}, {"username": self.user["login"].upper()}],
            "preventSelfReview": True,
            "canAdminsBypass": False,
            "deploymentBranchPolicy": {"branches": ["main", "v*"], "tags": ["v*"]},
        }
        patterns = {("branch", "main"), ("branch", "v*"), ("tag", "v*")}
        self.full = [30, {"crew", self.user["login"]}, True, False, BY_PATTERN, patterns]

    def read(self):
        held = stored(self.github)
        return [
            held["wait_timer"],
            {each["name"] for each in held["reviewers"]},
            held["prevent_self_review"],
            held["can_admins_bypass"],
            held["deployment_branch_policy"],
            {(each["type"], each["name"]) for each in held["branch_policies"]},
        ]

    def protect(self):
        reviewers = [
            {"type": "Team", "id": self.team["id"]},
            {"type": "User", "id": self.user["id"]},
        ]
        body = {"wait_timer": 30, "reviewers": reviewers, "deployment_branch_policy": BY_PATTERN}
        self.github.rest(
            "PUT", self.path, body | {"prevent_self_review": True, "can_admins_bypass": False}
        )
        for kind, name in self.full[-1]:
            self.github.rest(
                "POST", f"{self.path}/deployment-branch-policies", {"name": name, "type": kind}
            )


def stored(github):
    return github.state()["repositories"]["api"]["environments"]["production"]


@both_readings
def test_protection(world, omitted):
    world.github.configure(omitted_environment_fields=omitted)
    production = Production(world)

    walk(
        world,
        world.new.environment(production.api),
        first=(production.spec, production.full),
        second=(UNSET, [0, set(), False, True, None, set()]),
        read=production.read,
        put_first=production.protect,
    )


@both_readings
def test_changing_one_rule_keeps_those_that_are_omitted(world, omitted):
    world.github.configure(omitted_environment_fields=omitted)
    production = Production(world)
    production.protect()
    environment = world.new.environment(production.api, waitTimer=5)
    kept = production.full[1:4]

    world.establish(environment)
    assert production.read() == [5, *production.full[1:]]

    world.edit(environment, deploymentBranchPolicy={"branches": ["next"]})
    world.ready(environment)
    assert production.read() == [5, *kept, BY_PATTERN, {("branch", "next"), ("tag", "v*")}]

    world.edit(environment, deploymentBranchPolicy={"branches": None, "protectedBranches": True})
    world.settled_quietly(world.ready(environment))
    assert production.read() == [5, *kept, PROTECTED, set()]


def secret_in(world, environment):
    source = world.new.source("token", value=world.secret_value())
    secret = world.new.secret(environment, source)
    world.apply(source, secret, environment)
    return secret


def waits_for_protection(world, secret):
    world.wait(secret, lambda obj: "protection" in message(obj), "waiting for protection")
    assert "protection" in message(world.reconcile(secret))
    assert stored(world.github)["secrets"] == {}


def test_a_secret_waits_until_a_reviewer_has_access(world):
    api = world.new.repository()
    world.establish(api, world.new.team("crew"))
    environment = world.new.environment(api, reviewers=[{"teamSlug": "crew"}])
    secret = secret_in(world, environment)

    world.wait(environment, lambda obj: "team crew has no access" in message(obj))
    waits_for_protection(world, secret)
    world.suspend(environment)
    waits_for_protection(world, secret)

    world.resume(environment)
    world.apply(world.new.team_access(api, "crew"))

    world.ready(secret)
    assert [each["name"] for each in stored(world.github)["reviewers"]] == ["crew"]


def test_a_secret_waits_while_an_observed_environment_lacks_its_protection(world):
    production = Production(world)
    world.github.rest("PUT", production.path, {})
    environment = world.new.environment(production.api, waitTimer=30, managementPolicy="Observe")
    secret = secret_in(world, environment)
    waits_for_protection(world, secret)

    production.protect()
    world.request_pass(environment)

    world.ready(secret)


def test_on_a_plan_without_protection_no_secret_goes_into_the_bare_environment(world):
    world.github.configure(plan="team")
    api = world.new.repository(visibility="private")
    world.establish(api)
    environment = world.new.environment(api, waitTimer=30)
    secret = secret_in(world, environment)

    assert "billing plan" in message(world.not_ready(environment, "ReconciliationFailed"))
    world.reconcile(environment)
    waits_for_protection(world, secret)

    world.edit(
        environment, waitTimer=0, reviewers=[], deploymentBranchPolicy={"branches": ["main"]}
    )

    world.ready(secret)
    assert stored(world.github)["deployment_branch_policy"] == BY_PATTERN
