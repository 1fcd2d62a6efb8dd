"""What `plan` tells a reviewer about a simulated organisation: dangers, policies, waits, logins."""

import re
from base64 import b64encode
from hashlib import sha256

import pytest

from controller.api.provider import AccessRule, ProviderSpec
from controller.github.directory.logins import SINGLE_CHECKS
from controller.offline.planning.policies import loosenings
from tests.offline.test_plan import API, grant, make, put_secret, put_variable, team
from tests.support.planning import edited, new, variable

DELETE, REVOKE = {"deletionPolicy": "Delete"}, {"deletionPolicy": "Revoke"}


def key_of(github):
    """GitHub takes a key only once, so each organisation has its own."""
    blob = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + sha256(github.login.encode()).digest()
    return f"ssh-ed25519 {b64encode(blob).decode()}"


def in_api(github, method, path, body):
    return github.rest(method, f"/repos/{github.login}/api{path}", body)


def put_ruleset(github, *rules):
    refs = {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}}
    body = {"name": "main", "enforcement": "active", "conditions": refs, "rules": rules}
    in_api(github, "POST", "/rulesets", body)


def dangers(result):
    return {
        name: [it["danger"] for change in each["changes"] for it in change["dangers"]]
        for name, each in result.objects.items()
    }


def test_a_deletion_and_a_repository_going_public_lead_700_small_updates(github, plan):
    names = [f"service-{n:03}" for n in range(700)]
    make(github, *names, "zeta-old", "zeta-secret")
    github.rest("PATCH", f"/repos/{github.login}/zeta-secret", {"private": True})
    head = [new.repository(name, description=f"{name}, " + "which " * 20) for name in names]
    head.append(new.repository("zeta-secret", visibility="public"))
    out = plan(head, base=[new.repository("zeta-old", **DELETE)], output="markdown").out
    lines = out.splitlines()
    assert len(out.encode()) < 65_536
    assert lines[0].endswith("Dangerous: 1 removal, 1 exposure.")
    assert lines[5].startswith("- delete repository zeta-old")
    assert lines[6].startswith("! update repository zeta-secret")
    assert set(re.findall(r"service-\d+", out)) == set(names)


def test_one_check_of_17_is_all_that_is_shown_though_github_adds_to_each(github, plan):
    def rule(contexts, **more):
        listed = [{"context": each, **more} for each in contexts]
        strict = {"strict_required_status_checks_policy": True}
        parameters = {"required_status_checks": listed, **strict}
        return {"type": "required_status_checks", "parameters": parameters}

    contexts = [f"continuous-integration/job-{n}" for n in range(17)]
    make(github, "api")
    put_ruleset(github, rule(contexts, integration_id=7))
    head = [API, new.ruleset(API, rules=[rule(contexts[:-1])])]
    assert plan(head, output="text").out.splitlines()[2:5] == [
        "    rules.required_status_checks.required_status_checks:"
        "  [weakens: a required check is dropped]",
        '      - {"context": "continuous-integration/job-16", "integration_id": 7}',
        "",
    ]
    [field] = plan(head).objects["main"]["changes"][0]["fields"]
    assert field["new"] == [{"context": each} for each in contexts[:-1]]
    assert [(len(it["removed"]), it["added"]) for it in field["lists"]] == [(1, [])]


def test_new_things_are_dangerous_only_if_they_expose_or_grant_admin(github, plan):
    make(github, "api")
    put_secret(github, "MOVED")
    source, login = new.source("values", value="a"), github.outsider()
    key = {
        "repositoryRef": {"name": "api"},
        "title": "ci",
        "key": key_of(github),
        "readOnly": False,
    }
    policy = {"branches": ["main"]}
    result = plan(
        [
            *(API, source, new.repository("open", visibility="public"), new.repository("shut")),
            new.member(login, meta="owner", role="admin"),
            new.object("GitHubDeployKey", "key", key),
            new.ruleset(API, bypassActors=[{"actorType": "OrganizationAdmin"}]),
            new.environment(API, waitTimer=1, deploymentBranchPolicy=policy),
            new.secret(new.organization(), source, "MOVED"),
        ],
        base=[API, new.secret(API, source, "MOVED")],
    )
    assert dangers(result) == {
        "open": ["exposure"],
        "moved": ["exposure"],
        "owner": ["admin"],
        "key": ["admin"],
        "shut": [],
        "main": [],
        "production": [],
    }
    assert result.json["dangers"]["exposure"] == {"certain": 1, "possible": 1}


def test_a_step_towards_destruction_gets_a_note(github, plan):
    observe = {"managementPolicy": "Observe"}
    edits = {
        "armed": ({}, DELETE),
        "harsher": ({"deletionPolicy": "Archive"}, DELETE),
        "paused": ({"suspended": True}, {"suspended": True, **DELETE}),
        "managed": (observe, {}),
        "adopted": (None, DELETE),
        "milder": (DELETE, {"deletionPolicy": "Archive"}),
        "same": (DELETE, DELETE),
        "adopted-gently": (None, {}),
        "adopted-to-watch": (None, observe | DELETE),
    }
    make(github, *edits)
    base = [new.repository(name, **old) for name, (old, _) in edits.items() if old is not None]
    head = [new.repository(name, **spec) for name, (_, spec) in edits.items()]
    result = plan(head, base=base)
    assert result.status == 0
    assert {name: each["notes"][0].split(":")[0] for name, each in result.objects.items()} == {
        "armed": "deletionPolicy goes from Orphan to Delete",
        "harsher": "deletionPolicy goes from Archive to Delete",
        "paused": "deletionPolicy goes from Orphan to Delete",
        "managed": "goes from Observe to Manage, so GitHub is written to",
        "adopted": "adopts what is already in GitHub, and removing the object will delete it in "
        "GitHub",
    }
    assert "5 with notes on policies" in plan(head, base=base, output="markdown").out
    assert plan(head).json["summary"]["policies"] == 0


def test_a_loosened_provider_gets_a_note_and_is_not_counted_as_an_object(github, plan):
    make(github, "api", "web")
    provider, kept = new.provider(github, new.source("credential")), new.repository("web", **DELETE)
    strict = edited(provider, managementPolicy="Observe", access=[{"namespaces": ["default"]}])
    result = plan([provider, API, kept], base=[strict, API, kept])
    assert {name: len(each["notes"]) for name, each in result.objects.items()} == {
        "default": 2,
        "web": 1,
    }
    assert result.json["summary"]["objects"] == 2


def rule(*namespaces, **more):
    return AccessRule(namespaces=namespaces, **more)


@pytest.mark.parametrize(
    ("old", "rules", "wider"),
    [
        ([rule("a")], None, True),
        (None, [rule("*")], False),
        ([rule("a")], [], False),
        ([rule("a")], [rule("a", "b")], True),
        ([rule("a"), rule("b")], [rule("b", "a")], False),
        ([rule("team-*")], [rule("team-a", "team-b-*")], False),
        ([rule("team-?")], [rule("team-*")], True),
        ([rule("a", kinds=("GitHubTeam",))], [rule("a")], True),
        ([rule("a")], [rule("a", kinds=("GitHubTeam",))], False),
        ([rule("a", repositories=("*",))], [rule("a")], True),
        ([rule("a", repositories=("x",)), rule("b")], [rule("a", repositories=("y",))], True),
    ],
)
def test_access_is_wider_unless_the_old_rules_admit_all_that_the_new_do(old, rules, wider):
    specs = (ProviderSpec(organization="o", credentials=None, access=it) for it in (old, rules))
    assert bool([*loosenings(*specs)]) == wider


@pytest.fixture
def inside(github):
    """An object of each kind that lives in the repository `api`, with a destructive policy."""
    login = github.member()
    make(github, "api", teams=[team("crew")])
    grant(github, "crew", "push")
    put_ruleset(github, {"type": "deletion"})
    put_secret(github, "TOKEN")
    put_variable(github, "REGION", "a")
    in_api(github, "PUT", f"/collaborators/{login}", {"permission": "push"})
    in_api(github, "PUT", "/environments/production", {})
    in_api(github, "POST", "/keys", {"title": "ci", "key": key_of(github), "read_only": True})
    key = {"repositoryRef": {"name": "api"}, "title": "ci", "key": key_of(github)}
    return [
        new.ruleset(API, **DELETE),
        new.environment(API, **DELETE),
        new.team_access(API, "crew", **REVOKE),
        new.collaborator(API, login, **REVOKE),
        new.secret(API, new.source("values"), **REVOKE),
        variable(API, value="a", **REVOKE),
        new.object("GitHubDeployKey", "key", key, **REVOKE),
    ]


def test_a_removal_in_an_archived_repository_waits_until_that_is_unarchived_or_deleted(
    github, plan, inside
):
    in_api(github, "PATCH", "", {"archived": True})
    doomed = edited(API, **DELETE)
    stuck = plan([API], base=[API, *inside])
    assert (stuck.status, stuck.changes(), len(stuck.objects)) == (1, {}, len(inside))
    for each in stuck.objects.values():
        assert re.match("RepositoryArchived: .* the removal will wait", each["error"])
    for head in ([edited(API, archived=False)], [new.team("crew")]):
        freed = plan(head, base=[doomed, *inside])
        assert (freed.status, len(freed.changes())) == (2, len(inside) + 1)

    moved = plan([API, variable(new.organization(), value="a", **REVOKE)], base=[API, inside[5]])
    assert (moved.changes(), "will wait" in moved.objects["region"]["error"]) == ({}, True)


def test_a_removal_that_has_to_get_ahead_of_the_same_change_is_warned_of(github, plan, inside):
    def warned(head, base):
        return [each["message"] for each in plan(head, base=base).json["warnings"]]

    archiving = warned([edited(API, archived=True)], [API, *inside])
    assert len(archiving) == len(inside)
    assert all(re.search("archives GitHubRepository .* will wait", each) for each in archiving)
    # The Archive policy lets what is removed with it go first.
    assert warned([new.team("crew")], [edited(API, deletionPolicy="Archive"), *inside]) == []


def test_a_parent_waits_for_an_object_in_it_that_cannot_go(github, plan):
    login = github.member()
    make(github, "api", teams=[team("crew", members=[login])])
    put_variable(github, "REGION", "a")
    crew, paused = new.team("crew", **DELETE), {"suspended": True, **REVOKE}
    base = [crew, new.membership(crew, login, **paused), variable(API, value="a", **paused)]
    result = plan([new.member(login)], base=[*base, edited(API, deletionPolicy="Archive")])
    assert result.changes() == {}
    assert result.objects["crew"]["error"].startswith("TeamInUse")
    assert result.objects["api"]["error"].startswith("RepositoryInUse")


def test_of_owners_who_all_leave_the_last_is_refused(github, plan, tmp_path):
    other = github.member()
    github.rest("PUT", f"/orgs/{github.login}/memberships/{other}", {"role": "admin"})
    owners = [
        each["login"] for each in github.rest("GET", f"/orgs/{github.login}/members?role=admin")
    ]
    app = github.simulator.create_app(github.org)
    (tmp_path / "key.pem").write_text(app.private_key)
    flags = (f"--app-id={app.id}", f"--installation-id={app.installation_id}")
    base = [new.member(login, role="admin", **REVOKE) for login in owners]
    result = plan([new.team()], *flags, "--private-key", tmp_path / "key.pem", base=base, env={})
    assert result.json["summary"]["delete"] == len(owners) - 1
    assert ["last owner" in each["message"] for each in result.json["errors"]] == [True]


def test_every_login_is_checked_a_hundred_to_a_request(github, plan):
    make(github, "api", teams=[team("crew")])
    crew, real = new.team("crew"), [github.outsider(f"real-{n}") for n in range(20)]
    fakes = [f"nobody-has-this-{n}" for n in range(260)]
    head = [API, crew, *map(new.member, [*fakes[:130], *real])]
    head += (new.membership(crew, login) for login in fakes[130:190])
    head += (new.collaborator(API, login) for login in fakes[190:250])
    actors = [{"actorType": "User", "username": login} for login in fakes[250:]]
    result = plan([*head, new.ruleset(API, bypassActors=actors)])
    said = " ".join(each["error"] or "" for each in result.json["objects"])
    assert sorted(re.findall(r"no user ([\w-]+)", said)) == sorted(fakes)
    assert (result.json["summary"]["create"], result.json["summary"]["unknown"]) == (20, 0)
    assert not [each for each in result.requests if "nobody" in each]
    assert result.requests.count("POST /graphql") == 3
    assert len(result.requests) < 20


@pytest.mark.parametrize(
    "settings",
    [{"graphql": "missing"}, {"graphql_forbidden_fields": ["Query.user"]}],
    ids=["no GraphQL", "refused field"],
)
def test_without_graphql_a_login_that_is_not_checked_is_unknown(github, plan, settings):
    github.configure(**settings)
    result = plan([new.member(f"nobody-has-this-{n}") for n in range(SINGLE_CHECKS + 30)])
    summary = result.json["summary"]
    assert (summary["errors"], summary["unknown"]) == (SINGLE_CHECKS, 30)
    assert [fields["username"] for fields in result.changes().values()] == ["unknown"] * 30
    assert len(result.requests) < SINGLE_CHECKS + 15
