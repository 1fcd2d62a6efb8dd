"""`access` as a person runs it, held against the simulator's own effective roles."""

import csv
from collections import defaultdict

import pytest

from sandbox.github.effects import RateLimit
from tests.offline.organisation import command, create_repository, seed
from tests.support.planning import Result

SERVER = {
    "enterprise_version": "3.17.0",
    "access_source": False,
    "role_assignment_field": False,
    "graphql": "missing",
    "missing_organization_roles": ["security_manager"],
}


def access(github, *flags, output="json", token=None):
    traffic = github.traffic()
    done = command(github, "access", "-o", output, *flags, token=token)
    assert "Traceback" not in done.stderr, done.stderr
    assert traffic.writes() == []
    return Result(done.returncode, done.stdout, done.stderr, traffic.requests())


def held(result):
    """The roles that need no invitation to be accepted, as the simulator gives them."""
    roles = defaultdict(dict)
    for row in result.json["access"]:
        if not row["via"][0].startswith("invitation"):
            roles[row["repository"]][row["user"]] = row["role"]
    return roles


def ways(result, repository):
    listed = result.json["access"]
    return {it["user"]: it["via"] for it in listed if it["repository"] == repository}


@pytest.fixture
def company(github):
    """One of every way to a repository. `dev` is in `web`, which is under `eng`."""
    github.configure(custom_roles={"Releaser": "write"})
    org, simulator = f"/orgs/{github.login}", github.simulator
    teams = [
        {"name": "eng", "members": ["lead"], "repos": {"api": "write", "attic": "maintain"}},
        {"name": "web", "parent": "eng", "members": ["dev"], "repos": {"api": "triage"}},
        {"name": "ship", "members": ["lead"], "repos": {"site": "Releaser"}},
        {"name": "security", "members": ["sec"]},
    ]
    state = {"admins": ["boss"], "members": ["auditor", "idle"], "teams": teams}
    simulator.seed(state | {"repositories": ["r1", "r2", "r3"]}, github.org)
    roles = {it["name"]: it["id"] for it in github.find(f"{org}/organization-roles")["roles"]}
    github.rest("PUT", f"{org}/organization-roles/teams/security/{roles['security_manager']}")
    github.rest("PUT", f"{org}/organization-roles/users/auditor/{roles['all_repo_triage']}")
    api = f"/repos/{github.login}/api"
    for login in "guest", "asked", "late", "joiner":
        simulator.create_user(login)
    direct = {
        "dev": "triage",
        "boss": "push",
        "guest": "Releaser",
        "asked": "admin",
        "late": "pull",
    }
    for login, role in direct.items():
        github.rest("PUT", f"{api}/collaborators/{login}", {"permission": role})
    simulator.accept_invitation(github.org, "guest", "api")
    simulator.expire_invitation(github.org, "late", "api")
    github.rest("PUT", f"{org}/teams/web/memberships/joiner", {})
    github.rest("POST", f"{org}/invitations", {"email": "=a@example.com", "role": "admin"})
    github.rest("POST", f"{org}/invitations", {"email": "b@example.com", "role": "billing_manager"})
    github.rest("PATCH", f"/repos/{github.login}/attic", {"archived": True})
    return github


@pytest.mark.parametrize(
    ("host", "own_role"), [({}, "triage"), (SERVER, "at most write")], ids=["cloud", "server"]
)
def test_every_way_to_a_repository_is_named(company, host, own_role):
    company.configure(**host)
    result = access(company)
    assert (result.status, list(result.json)) == (0, ["access"]), result.err
    assert held(result) == company.simulator.effective_roles(company.org)
    base, invited = "base permission (read)", "invitation to the organisation"
    web = ["team web (at most write)", "team web > team eng (write)"]
    found = {login: set(via) for login, via in ways(result, "api").items()}
    assert found == {
        f"{company.login}-owner": {"owner (admin)"},
        "boss": {"owner (admin)", "direct grant (at most admin)"},
        "dev": {*web, f"direct grant ({own_role})", base},
        "lead": {"team eng (write)", base},
        "sec": {"team security > organisation role security_manager (read)", base},
        "auditor": {"organisation role all_repo_triage (triage)", base},
        "idle": {base},
        "guest": {"direct grant (Releaser)"},
        "asked": {"invitation (admin)"},
        "joiner": {f"{invited} > {each}" for each in (*web, base)},
        "=a@example.com": {f"{invited} > owner (admin)"},
    }


def test_a_filter_gives_the_same_rows_in_fewer_requests(company):
    whole = access(company)
    strong = ("maintain", "admin")
    filters = {
        ("--user=@DEV",): lambda row: row["user"] == "dev",
        ("--user=guest", "--user=asked"): lambda row: row["user"] in ("guest", "asked"),
        ("--user=joiner", "--repository=api"): lambda row: (
            (row["user"], row["repository"]) == ("joiner", "api")
        ),
        ("--repository=SITE", "--repository=r[12]"): lambda row: (
            row["repository"] in ("site", "r1", "r2")
        ),
        ("--min-role=maintain",): lambda row: row["role"] in strong,
    }
    for flags, keeps in filters.items():
        result, expected = access(company, *flags), [*filter(keeps, whole.json["access"])]
        if flags == ("--min-role=maintain",):
            ends = tuple(f"{role})" for role in strong)
            expected = [it | {"via": [w for w in it["via"] if w.endswith(ends)]} for it in expected]
        assert expected
        assert (result.status, result.json["access"]) == (0, expected), flags
        assert len(result.requests) < len(whole.requests), flags


@pytest.mark.parametrize(
    "host",
    [
        {"default_repository_permission": "none", "plan": "team", "organization_roles": False},
        {"default_repository_permission": "write", "invitations": False},
    ],
    ids=["no base permission and no roles", "managed users"],
)
def test_enterprise_teams_and_missing_features(github, host):
    theirs = [
        {"name": "sre", "members": ["dev"], "role": "maintain"},
        {"name": "docs", "members": ["lead"], "repos": {"attic": "admin"}},
    ]
    teams = [{"name": "eng", "members": ["idle"], "repos": {"api": "triage", "attic": "triage"}}]
    github.simulator.seed({"teams": teams, "enterprise_teams": theirs}, github.org)
    github.rest("PATCH", f"/repos/{github.login}/attic", {"archived": True})
    github.configure(**host)
    result = access(github)
    assert result.status == 0, result.err
    assert held(result) == github.simulator.effective_roles(github.org)
    assert ways(result, "api")["dev"][0] == "team ent:sre > enterprise role (maintain)"
    assert held(access(github, "--user=dev")) == {it: {"dev": "maintain"} for it in held(result)}


def test_without_graphql_a_user_does_not_cost_a_read_of_every_team(github):
    teams = [{"name": f"t{number}", "members": ["dev"]} for number in range(20)]
    teams[-1]["repos"] = {"api": "admin", "site": "write"}
    github.simulator.seed({"teams": teams}, github.org)
    github.configure(graphql="missing")
    result = access(github, "--user=dev")
    assert held(result) == {"api": {"dev": "admin"}, "site": {"dev": "write"}}
    assert sum("/team/" in each for each in result.requests) < len(teams)


def test_a_rate_limit_is_waited_out_and_is_no_refusal(github):
    teams = [{"name": "eng", "members": ["dev"], "repos": {"api": "admin"}}]
    github.simulator.seed({"teams": teams}, github.org)
    with github.inject(RateLimit(), path="/repos/.*/teams", times=1) as limit:
        result = access(github)
        assert (result.status, limit.hits()) == (0, 1)
    assert held(result) == github.simulator.effective_roles(github.org)


def test_what_could_not_be_read_is_named_and_the_rest_is_shown(company):
    def unread(**token):
        result = access(company, token=company.simulator.create_token(company.org, **token).value)
        assert result.status == 1
        assert all(each in result.err for each in result.json["unread"])
        return result, {each.partition(":")[0] for each in result.json["unread"]}

    hidden = "any repositories that are hidden from the credential"
    create_repository(company, "vault", private=True)
    result, named = unread(kind="fine-grained", repositories=["api", "site", "r1", "r2"])
    assert named == {
        hidden,
        *(f"{it} of attic, r3" for it in ("collaborators", "invitations", "teams")),
    }
    assert held(result)["api"] == company.simulator.effective_roles(company.org)["api"]

    result, named = unread(kind="fine-grained", permissions={"administration": "read"})
    assert named >= {
        "teams, and members who are not public",
        "the base permission",
        "organisation roles",
        "invitations to the organisation",
        "the base role of the custom role Releaser",
    }
    assert ways(result, "api")["dev"] == ["direct grant (at most write)"]

    assert unread(user="idle")[1] >= {hidden, "secret teams", "the base permission"}


def test_people_get_a_table_and_spreadsheets_only_text(company):
    table = access(company, "--user=lead", "--repository=site", output="text")
    assert table.out.splitlines() == [
        "USER  REPOSITORY  ROLE      VIA",
        "lead  site        Releaser  team ship (Releaser); base permission (read)",
    ]
    sheet = access(company, "--user", "=a@example.com", "--repository=site", output="csv")
    assert list(csv.reader(sheet.out.splitlines()))[1:] == [
        ["'=a@example.com", "site", "admin", "invitation to the organisation > owner (admin)"]
    ]


@pytest.mark.parametrize(
    ("flag", "error"),
    [
        ("--user=no/body?", "--user: GitHub has no user 'no/body?'"),
        ("--user= ", "--user is empty"),
        ("--repository=..", "--repository: '..' is not a name"),
        ("--repository=nothing", "--repository: the credential sees none named 'nothing'"),
        ("--repository=x*", "--repository: the credential sees none that matches 'x*'"),
        ("--min-role=wirte", "'wirte' is not one of read, triage, write, maintain, admin"),
    ],
)
def test_a_mistyped_filter_is_an_error_and_not_an_all_clear(github, flag, error):
    result = access(github, flag)
    assert (result.status, result.out) == (1, "")
    assert error in result.err


def test_the_kubernetes_organisation_agrees_in_under_500_requests(github):
    seed(github, "kubernetes")
    result, expected = access(github), github.simulator.effective_roles(github.org)
    assert result.status == 0, result.err
    assert result.out.count('"user"') == sum(map(len, expected.values())) > 99_000
    assert held(result) == expected
    assert len(result.requests) < 500
