from dataclasses import replace

import msgspec
import pytest


def tokens_path(app):
    return f"/app/installations/{app.installation_id}/access_tokens"


def test_a_jwt_must_be_signed_by_the_app_and_be_current(sim, org, api):
    app, other, now = sim.create_app(org), sim.create_app(org), int(sim.now(org))
    path = tokens_path(app)
    assert api.as_app(app, iss=app.client_id).get("O/installation")["id"] == app.installation_id
    mismatched = msgspec.structs.replace(app, private_key=other.private_key)
    api.as_app(mismatched).refused(401, "could not be decoded", "POST", path)
    api.as_app(app, exp=now - 1).refused(401, "future time", "POST", path)
    api.as_app(app, exp=now + 3600).refused(401, "too far in the future", "POST", path)
    api.as_app(app, iat=now + 3600).refused(401, "'iat'", "POST", path)
    assert api.as_app(other).status("POST", path) == 404
    assert api.as_app(app).status("GET", "O/repos") == api.status("POST", path) == 401


def test_claims_are_checked_on_the_skewed_clock(sim, org, api):
    app = sim.create_app(org)
    signed_here = api.as_app(app)
    sim.configure(org, clock_skew=3600)
    signed_here.refused(401, "'exp'", "POST", tokens_path(app))
    assert api.as_app(app).status("POST", tokens_path(app)) == 201


def test_an_installation_token_ends_after_an_hour_or_when_revoked(sim, org, api):
    app = sim.create_app(org)
    first = api.as_installation(app)
    first.refused(403, "not accessible by integration", "GET", "/user")
    sim.advance_clock(org, 3600)
    first.refused(401, "Bad credentials", "GET", "O")
    second = api.as_installation(app)
    assert second.status("GET", "O") == 200
    sim.revoke_installation_tokens(app)
    assert (second.status("GET", "O"), api.as_installation(app).status("GET", "O")) == (401, 200)


def test_a_new_installation_token_may_need_time(sim, org, api):
    sim.configure(org, token_warmup=1000)
    fresh = api.as_installation(sim.create_app(org))
    assert fresh.status("GET", "O") == 401
    sim.advance_clock(org, 1000)
    assert fresh.status("GET", "O") == 200


def test_an_installation_token_can_be_narrowed_but_not_widened(sim, org, api):
    app = sim.create_app(org, permissions={"members": "read", "secrets": "write"})
    api.as_app(app).refused(
        422, "not granted", "POST", tokens_path(app), permissions={"members": "write"}
    )
    assert api.as_installation(app, permissions={"secrets": "read"}).status("GET", "O/teams") == 403


def test_a_personal_token_can_be_revoked_restored_and_expire(sim, org, api):
    brief = api.with_token(expires_in=1000, scopes=["repo"])
    headers = brief.send("GET", "/user").headers
    assert headers["x-oauth-scopes"] == "repo"
    assert headers["github-authentication-token-expiration"].endswith(" UTC")
    sim.revoke(brief.token)
    assert brief.status("GET", "/user") == 401
    sim.update_credential(brief.token, revoked=False)
    assert brief.status("GET", "/user") == 200
    sim.advance_clock(org, 1000)
    assert brief.status("GET", "/user") == 401


def test_repositories_outside_a_grant_are_404_and_missing_from_lists(sim, org, api):
    api.repo()
    api.repo("given")
    app = sim.create_app(org, repositories=["given"])
    limited = api.as_installation(app)
    limited.repo("own")
    assert limited.status("GET", "R") == limited.status("DELETE", "R") == 404
    assert {repo["name"] for repo in limited.get("O/repos")} == {"given", "own"}
    listed = limited.get("/installation/repositories")
    assert (listed["total_count"], listed["repository_selection"]) == (2, "selected")
    assert limited.get("O")["total_private_repos"] == 3
    sim.update_credential(app, repositories="all")
    assert limited.status("GET", "R") == 200


def test_a_weak_token_is_refused_or_shown_less(api):
    api.repo()
    number = api.ok("POST", "R/rulesets", name="main", enforcement="active")["id"]
    weak = api.with_token(kind="fine-grained", permissions={"administration": "read"})
    refusal = weak.refused(403, "by personal access token", "PATCH", "R", has_wiki=False)
    assert refusal.headers["x-accepted-github-permissions"] == "administration=write"
    assert "allow_squash_merge" not in weak.get("R")
    assert "bypass_actors" not in weak.get(f"R/rulesets/{number}")
    assert "plan" not in weak.get("O")
    assert weak.get("O/members") == []


@pytest.mark.parametrize(
    ("scopes", "method", "path", "status"),
    [
        (["repo", "admin:org"], "DELETE", "R", 403),
        (["admin:org"], "GET", "R", 404),
        (["repo", "read:org"], "GET", "O/teams", 200),
        (["repo", "read:org"], "PUT", "O/memberships/user-1", 403),
    ],
)
def test_scopes_limit_a_classic_token(api, scopes, method, path, status):
    api.repo()
    assert api.with_token(scopes=scopes).status(method, path) == status


def test_a_token_can_do_no_more_than_its_user(api):
    api.repo()
    api.member("user-1")
    plain = api.with_token(user="user-1")
    assert plain.get("/user/memberships/orgs/~")["role"] == "member"
    plain.refused(403, "admin rights", "PATCH", "R", has_wiki=False)


def test_settings_and_limits_can_be_given_to_one_credential(sim, org, api):
    other = api.with_token()
    sim.configure(org, credential=other.token, sso_required=True)
    assert "x-github-sso" in other.refused(403, "SAML", "GET", "O").headers
    assert api.status("GET", "O") == 200


def test_another_organisations_credentials_are_accepted_and_see_only_their_own(sim, org, api):
    other = sim.create_org()
    sim.rest(other.token, "POST", f"/orgs/{other.login}/repos", {"name": "own", "private": True})
    api.repo()
    app = sim.create_app(other)
    installed = api.as_installation(app)
    token = replace(api, token=sim.create_token(other, kind="fine-grained"))

    for client in (installed, token):
        assert (client.status("GET", "O"), client.status("GET", "R")) == (200, 404)
    assert installed.get("/installation/repositories")["repository_selection"] == "all"
    assert api.as_app(app).status("GET", "O/installation") == 404
    listed = token.get("/user/repos?visibility=private")
    assert [each["full_name"] for each in listed] == [f"{other.login}/own"]


def test_graphql_repeats_a_name_that_it_cannot_find(api):
    [error] = api.graphql('{ repository(owner: "~", name: "abuse-detection") { id } }')["errors"]
    assert (error["type"], "/abuse-detection'" in error["message"]) == ("NOT_FOUND", True)
