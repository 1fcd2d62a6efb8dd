import hashlib
import re
from email.utils import parsedate_to_datetime

import pytest

from sandbox.github.errors import RateLimitError
from sandbox.github.handle import SimulatorError
from sandbox.github.limits import Limiter


def links(reply):
    return {rel: url for url, rel in re.findall(r'<(.+?)>; rel="(\w+)"', reply.headers["link"])}


@pytest.mark.parametrize("prefix", ["", "/api/v3"])
def test_links_go_by_id_and_lead_through_every_page(sim, org, api, prefix):
    logins = [f"user-{n}" for n in range(150)]
    sim.seed({"teams": [{"name": "core", "members": logins}]}, org)
    first = api.send("GET", f"{prefix}/orgs/~/teams/core/members?per_page=500")
    assert links(first)["next"].startswith(f"{sim.url}{prefix}/organizations/{org.id}/team/")
    second = api.send("GET", links(first)["next"])
    assert (len(first.body), links(second).keys()) == (100, {"prev", "first"})
    assert sorted(user["login"] for user in first.body + second.body) == sorted(logins)


@pytest.mark.parametrize("opaque", [False, True])
def test_an_etag_follows_the_formula_unless_opaque(sim, org, api, opaque):
    sim.configure(org, opaque_etags=opaque)
    reply = api.send("GET", "O/teams", headers={"Accept": "a/b"})
    digest = hashlib.sha256(f"a/b:Bearer {api.token.value}:[]".encode()).hexdigest()
    assert (reply.headers["etag"] == f'W/"{digest}"') is not opaque
    known = {"Accept": "a/b", "If-None-Match": reply.headers["etag"]}
    assert api.send("GET", "O/teams", headers=known).status == 304
    assert api.with_token().send("GET", "O/teams", headers=known).status == 200


def test_a_304_tells_neither_the_scopes_nor_the_expiry(api):
    client = api.with_token(expires_in=3600)
    first = client.send("GET", "O")
    again = client.send("GET", "O", headers={"If-None-Match": first.headers["etag"]})
    about_the_token = {"x-oauth-scopes", "github-authentication-token-expiration"}
    assert about_the_token <= first.headers.keys()
    assert (again.status, about_the_token & again.headers.keys()) == (304, set())


def test_a_304_costs_no_quota_and_a_404_does(sim, org, api):
    first = api.send("GET", "O")
    again = api.send("GET", "O", headers={"If-None-Match": first.headers["etag"]})
    missing = api.send("GET", "R")
    assert again.headers["etag"] == first.headers["etag"].removeprefix("W/")
    assert [r.headers["x-ratelimit-used"] for r in (first, again, missing)] == ["1", "1", "2"]
    assert [each.charged for each in sim.requests(org)] == [1, 0, 1]


@pytest.mark.parametrize(("private", "status"), [(True, 200), (False, 304)])
def test_a_private_repository_never_revalidates(api, private, status):
    api.repo(private=private)
    known = {"If-None-Match": api.send("GET", "R").headers["etag"]}
    assert api.send("GET", "R", headers=known).status == status


def test_dates_come_from_the_organisations_own_clock(sim, org, api):
    bystander, year = sim.create_org(), 366 * 24 * 3600
    sim.advance_clock(org, year)
    date = parsedate_to_datetime(api.send("GET", "O").headers["date"])
    assert date.timestamp() - sim.now(bystander) > year / 2
    assert api.repo()["created_at"] >= date.strftime("%Y-%m-%dT%H:%M:%SZ")


def test_protocol_mistakes_are_refused(api):
    assert api.send("GET", "O", headers={"User-Agent": ""}).status == 403
    assert api.send("GET", "O", headers={"X-GitHub-Api-Version": "2020-01-01"}).status == 400
    assert api.status("GET", "O/teams/") == 404


def test_one_users_tokens_share_a_quota_that_resets_hourly(sim, org, api, owner):
    sim.configure(org, primary_limits=True, rest_quota=2)
    assert (api.status("GET", "O"), api.with_token().status("GET", "O")) == (200, 200)
    spent = api.refused(403, "API rate limit exceeded for user ID", "GET", "O")
    assert spent.headers["x-ratelimit-remaining"] == "0"
    assert api.get("/rate_limit")["resources"]["graphql"]["remaining"] == 5000
    assert owner.status("GET", "O") == 200
    sim.advance_clock(org, 3600)
    assert api.status("GET", "O") == 200


def test_an_installations_quota_grows_with_the_organisation(sim, org, api):
    sim.seed({"repositories": [f"repo-{n}" for n in range(30)]}, org, primary_limits=True)
    app = sim.create_app(org)
    sim.set_quota(app, 7)
    headers = api.as_installation(app).send("GET", "O").headers
    assert (headers["x-ratelimit-limit"], headers["x-ratelimit-remaining"]) == ("6500", "6")


def test_a_host_without_limits_sends_no_headers(sim, org, api):
    sim.configure(org, rate_limit_headers=False)
    reply = api.refused(404, "not enabled", "GET", "/rate_limit")
    assert not [name for name in reply.headers if name.startswith("x-ratelimit")]


def test_creating_repositories_quickly_is_blocked_for_a_while(sim, org, api):
    sim.configure(org, secondary_limits=True)
    for number in range(10):
        api.repo(f"repo-{number}")
    api.refused(403, "content creation", "POST", "O/repos", name="api")
    assert sim.requests(org)[-1].rate_limited
    sim.advance_clock(org, 60)
    api.repo()


@pytest.mark.parametrize(
    ("resource", "write", "allowed"),
    [("core", False, 900), ("core", True, 180), ("graphql", False, 2000)],
)
def test_points_are_limited_over_a_sliding_minute(resource, write, allowed):
    limiter = Limiter()
    for _ in range(allowed):
        limiter.admit(resource, write, now=0)
    with pytest.raises(RateLimitError) as refusal:
        limiter.admit(resource, write, now=20)
    assert refusal.value.headers == {"retry-after": "40"}
    limiter.admit(resource, write, now=60)


def test_response_time_is_limited():
    limiter = Limiter()
    limiter.record_response_time("graphql", 61, now=0)
    limiter.admit("core", False, now=1)
    with pytest.raises(RateLimitError):
        limiter.admit("graphql", False, now=1)


def test_lagging_reads_show_the_past_until_it_catches_up(sim, org, api, owner):
    api.repo(description="old")
    sim.advance_clock(org, 1000)
    sim.configure(org, read_lag=1000)
    assert api.ok("PATCH", "R", description="new")["description"] == "new"
    api.team("core")
    assert (api.get("R")["description"], api.get("O/teams")) == ("old", [])
    assert api.status("PUT", "O/teams/core/repos/~/api") == 404
    assert owner.get("R")["description"] == "new"
    sim.advance_clock(org, 1000)
    assert (api.get("R")["description"], len(api.get("O/teams"))) == ("new", 1)


def test_the_log_can_be_filtered(sim, org, api, owner):
    sim.configure(org, latency=0.05)
    api.get("O")
    start = sim.cursor()
    api.repo()
    api.get("/api/v3/repos/~/api?x=1")
    owner.get("O")
    write, read = sim.requests(org, credential=api.token, since=start)
    assert (write.method, write.status, write.body["name"]) == ("POST", 201, "api")
    assert (read.path, read.query, read.write) == (f"/repos/{org.login}/api", "x=1", False)
    assert read.finished - read.started >= 0.045
    assert sim.requests(org, write=True) == [write]


def test_a_mistaken_control_call_names_its_cause(sim, org):
    with pytest.raises(SimulatorError, match="latancy"):
        sim.configure(org, latancy=1)
    with pytest.raises(SimulatorError, match="no repository 'absent'"):
        sim.push(org, "absent")
