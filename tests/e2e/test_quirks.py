"""Where GitHub does the unexpected, seen through the running operator and its commands."""

from sandbox.github.effects import Respond
from tests.support.manifests import name_of
from tests.support.planning import new
from tests.support.world import message


def test_an_internal_repository_is_created_as_one(world):
    world.github.configure(may_change_visibility=False)

    stored = world.establish(world.new.repository(visibility="internal", topics=["go"]))

    assert (stored["status"]["visibility"], stored["status"]["topics"]) == ("internal", ["go"])


def test_a_token_still_sees_every_repository_after_a_304(empty_world):
    world, github = empty_world, empty_world.github
    # Without `admin:org`, counting the repositories cannot make up for the scopes.
    token = github.simulator.create_token(github.org, scopes=["repo", "read:org"])
    repository = world.new.repository()
    world.establish(world.new.source("credential", token=token.value), world.provider, repository)

    for _ in range(3):
        world.reconcile(world.provider)
        github.rest("DELETE", f"/repos/{github.login}/api")
        world.reconcile(repository)
        world.ready(repository)
        assert "api" in github.state()["repositories"]


def test_the_anonymous_quota_on_a_401_pauses_nothing(world):
    repository = world.new.repository()
    world.establish(repository)
    spent = {"x-ratelimit-limit": "60", "x-ratelimit-remaining": "0"}
    spent |= {"x-ratelimit-reset": "4000000000", "x-ratelimit-resource": "core"}

    with world.github.inject(Respond(401, {"message": "Bad credentials"}, spent), times=None):
        world.request_pass(world.provider)
        world.not_ready(world.provider, "CredentialsRejected")
    world.request_pass(world.provider)

    world.ready(world.provider)
    world.edit(repository, description="Soon after")
    world.ready(repository, "RepositoryUpdated")


def test_a_number_that_comes_back_as_text_is_settled(world):
    world.github.configure(numbers_as_text=["integration_id"])
    checks = [{"context": "build", "integration_id": 15368}]
    rule = {"type": "required_status_checks", "parameters": {"required_status_checks": checks}}
    repository = world.new.repository()
    ruleset = world.new.ruleset(repository, rules=[rule])

    world.establish(repository, ruleset)

    world.settled_quietly(ruleset)


def test_the_strict_flag_needs_no_list_of_checks(world):
    parameters = {"strict_required_status_checks_policy": True}
    repository = world.new.repository()
    ruleset = world.new.ruleset(
        repository, rules=[{"type": "required_status_checks", "parameters": parameters}]
    )

    world.establish(repository, ruleset)

    world.settled_quietly(ruleset)


def test_an_invitation_to_a_custom_role_is_one_mail(world):
    world.github.configure(custom_roles={"Releaser": "write"})
    repository = world.new.repository()
    guest = world.new.collaborator(repository, world.github.outsider(), permission="Releaser")
    world.establish(repository)
    traffic = world.github_traffic()

    world.apply(guest)
    world.not_ready(guest, "InvitationPending")
    world.reconcile(guest)

    assert [each.split()[0] for each in traffic.writes()] == ["PUT"]


def test_a_team_is_granted_access_where_the_route_by_id_is_missing(world):
    repository = world.new.repository()
    world.establish(repository, world.new.team())
    world.github.configure(missing_routes_by_id=["/team/.*/repos/"])

    world.establish(world.new.team_access(repository, "platform"))

    assert world.github.state()["teams"]["platform"]["repositories"] == {"api": "write"}


def test_an_invitation_that_fails_for_seats_says_so(solo):
    solo.start_operator(timers={"drift_interval": 1.0})
    login = solo.github.outsider()
    member = solo.new.member(login)
    solo.apply(member)
    solo.not_ready(member, "InvitationPending")

    solo.github.simulator.fail_invitation(solo.github.org, login, "There are no seats left.")

    solo.wait(member, lambda stored: "no seats left" in message(stored))


def test_a_plan_stays_in_bulk_when_large_queries_time_out_with_a_200(github, plan):
    names = [f"service-{number}" for number in range(60)]
    github.simulator.seed({"repositories": names}, github.org)
    github.configure(graphql_timeout_above=150, graphql_timeout_status=200)
    repositories = [new.repository(name) for name in names]
    owner = github.org.owner
    guests = [new.collaborator(each, owner, meta=name_of(each)) for each in repositories]

    result = plan([*repositories, *guests])

    assert result.status == 2
    assert [each for each in result.requests if each.endswith("/collaborators")] == []
