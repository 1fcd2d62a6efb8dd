"""`plan` and `import` know pins, heirs and corrected names as the operator does."""

import pytest

from tests.offline.organisation import create_repository, create_team, imported, manifests_in
from tests.support.planning import edited, new


def user_id(github, login):
    return github.find(f"/users/{login}")["id"]


def renamed_user(github):
    """Returns the ID and the old login, which a stranger has now."""
    login = github.member()
    number = user_id(github, login)
    github.simulator.rename_user(login, f"{login}-new", stranger=True)
    return number, login


def errors(result):
    return " ".join(each["error"] or "" for each in result.json["objects"])


def service(name="Shop", slug="shop"):
    repository = new.repository()
    return [
        new.team(name, meta="sellers"),
        repository,
        new.team_access(repository, slug, deletionPolicy="Revoke", meta="grant"),
        new.ruleset(repository, bypassActors=[{"actorType": "Team", "teamSlug": slug}]),
        new.environment(repository, reviewers=[{"teamSlug": slug}]),
    ]


BEFORE, RENAMED, FIXED = service(), service("Commerce"), service("Commerce", "commerce")


def furnish(github, name):
    repository = create_repository(github, "api")
    create_team(github, "Aardvarks", repository)
    team = create_team(github, name, repository)["id"]
    ruleset = {
        "name": "main",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        "rules": [{"type": "deletion"}],
        "bypass_actors": [{"actor_type": "Team", "actor_id": team}],
    }
    github.rest("POST", f"{repository}/rulesets", ruleset)
    reviewers = {"reviewers": [{"type": "Team", "id": team}]}
    github.rest("PUT", f"{repository}/environments/production", reviewers)


@pytest.mark.parametrize("head", [RENAMED, FIXED], ids=["renamed", "and corrected at once"])
def test_a_teams_rename_is_one_change(github, plan, head):
    furnish(github, "Shop")

    result = plan(head, base=BEFORE)

    assert (result.status, list(result.changes())) == (2, ["update team Commerce"])


@pytest.mark.parametrize(
    ("head", "base", "unknowns"),
    [(RENAMED, BEFORE, 3), (RENAMED, RENAMED, 3), (RENAMED, None, 3), (FIXED, RENAMED, 0)],
    ids=["against the one before", "against itself", "without a base", "corrected"],
)
def test_after_a_teams_rename_nothing_is_left_to_change(github, plan, head, base, unknowns):
    furnish(github, "Commerce")

    result = plan(head, base=base)

    assert (result.status, result.changes(), errors(result).strip()) == (0, {}, "")
    said = [text for each in result.json["objects"] for text in each["unknowns"]]
    assert ["taken to be commerce" in text for text in said] == [True] * unknowns


def test_a_new_object_with_the_old_slug_is_an_error_as_in_the_cluster(github, plan):
    furnish(github, "Commerce")

    result = plan(RENAMED[:3], base=RENAMED[:2])

    assert (result.status, "no team with the slug shop" in errors(result)) == (1, True)


def test_an_edit_that_means_somebody_else_is_refused_unless_a_pin_says_so(github, plan):
    furnish(github, "Shop")
    ann, bob = github.member("ann"), github.member("bob")
    member, grant = new.member(ann, deletionPolicy="Revoke"), BEFORE[2]
    base = [*BEFORE[:2], grant, member]

    refused = plan(
        [*BEFORE[:2], edited(grant, teamSlug="aardvarks"), edited(member, username=bob)], base=base
    )
    pinned = plan([*base[:3], edited(member, username=bob, userID=user_id(github, bob))], base=base)

    assert (refused.status, refused.changes()) == (1, {})
    assert errors(refused).count("ChangeRefused") == 2
    assert list(pinned.changes()) == [f"delete membership of {ann} in {github.login}"]
    assert pinned.json["removals"][0]["count"] == 1


def test_two_objects_that_swap_their_pins_remove_nobody(github, plan):
    def members(*logins):
        return [
            new.member(it, userID=user_id(github, it), deletionPolicy="Revoke", meta=meta)
            for meta, it in zip("ab", logins, strict=True)
        ]

    ann, bob = github.member("ann"), github.member("bob")

    result = plan(members(bob, ann), base=members(ann, bob))

    assert (result.status, result.changes()) == (0, {})


def test_pins_heirs_and_witnesses_lead_to_the_user_and_not_to_the_stranger(github, plan):
    number, login = renamed_user(github)
    team, pinned = new.team(), new.member(login, userID=number, deletionPolicy="Revoke")
    heir = new.member(login, meta="heir")

    result = plan([heir, team, new.membership(team, login)], base=[pinned])

    grant = f"create membership of {login}-new in the team platform"
    assert list(result.changes()) == ["create team platform", grant]
    assert f"correct it to {login}-new" in result.out


def test_a_pinned_outsider_is_shown_under_the_present_login_and_invited_once(github, plan):
    number, login = renamed_user(github)
    membership = f"/orgs/{github.login}/memberships/{login}-new"
    github.rest("DELETE", membership)
    member = new.member(login, userID=number)

    assert list(plan([member]).changes()) == [f"create invitation of {login}-new to {github.login}"]
    github.rest("PUT", membership, {"role": "member"})
    assert plan([member]).changes() == {}
    assert "with the ID 987654321" in errors(plan([edited(member, userID=987654321)]))


def test_without_a_pin_it_says_that_it_cannot_know_whom_an_heir_means(github, plan):
    _, login = renamed_user(github)

    result = plan([new.member(login, meta="heir")], base=[new.member(login)])

    assert f"who {login} is" in result.objects["heir"]["unknowns"][0]


def test_a_team_that_moves_with_its_members_removes_nobody(github, plan):
    login = github.member()
    create_team(github, "Shop Floor")
    github.rest("PUT", f"/orgs/{github.login}/teams/shop-floor/memberships/{login}", {})

    def declared(meta):
        team = new.team("Shop Floor", deletionPolicy="Delete", meta=meta)
        return [team, new.membership(team, login, deletionPolicy="Revoke", meta=meta)]

    assert plan(declared("new"), base=declared("old")).changes() == {}


def test_a_new_pin_shows_that_the_repository_stays_and_what_goes_from_it(github, plan):
    furnish(github, "Shop")
    other = github.find(create_repository(github, "other"))["id"]
    repository, grant = edited(BEFORE[1], deletionPolicy="Delete"), BEFORE[2]

    result = plan(
        [edited(repository, name="other", repositoryID=other), grant], base=[repository, grant]
    )

    assert "left as it is in GitHub" in " ".join(result.objects["api"]["notes"])
    assert list(result.changes()) == [
        "delete access of the team shop to api",
        "create access of the team shop to other",
    ]


def test_a_pin_is_held_to_the_access_rules_and_creates_nothing(github, plan):
    number = github.find(create_repository(github, "payroll"))["id"]
    rules = [{"namespaces": ["*"], "repositories": ["shop-*"]}]
    provider = new.provider(github, new.source("credential"), access=rules)
    grab = new.repository("shop-a", repositoryID=number)

    result = plan([provider, grab, new.repository("shop-b", repositoryID=987654321)])

    assert (result.status, result.changes()) == (1, {})
    assert [word in errors(result) for word in ("AccessDenied", "RepositoryMissing")] == [True] * 2


def test_import_writes_pins_only_when_asked_and_they_plan_clean(github, plan, tmp_path):
    login, repository = github.member(), create_repository(github, "api")
    create_team(github, "crew", repository)
    github.rest("PUT", f"/orgs/{github.login}/teams/crew/memberships/{login}", {})
    github.rest("PUT", f"{repository}/collaborators/{login}", {"permission": "admin"})
    imported(github, tmp_path / "plain")

    imported(github, tmp_path / "pinned", "--pin-ids")

    pinned = manifests_in(tmp_path / "pinned")
    github.simulator.rename_user(login, f"{login}-new", stranger=True)
    assert plan(pinned).status == 0
    users = [it["spec"].pop("userID") for it in pinned if "username" in it["spec"]]
    assert users.count(user_id(github, f"{login}-new")) == 3
    [spec] = (each["spec"] for each in pinned if each["kind"] == "GitHubRepository")
    assert spec.pop("repositoryID") == github.find(repository)["id"]
    assert pinned == manifests_in(tmp_path / "plain")
