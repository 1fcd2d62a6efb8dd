"""Users and `/rate_limit`."""

from sandbox.github import render
from sandbox.github.call import Answer, Call, found, number
from sandbox.github.errors import ApiError
from sandbox.github.limits import quota_limit
from sandbox.github.model import Org, User
from sandbox.github.router import route

DATES = dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z")


def _profile(call: Call, who: User | Org) -> Answer:
    blank = dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio"))
    counts = dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0)
    return Answer(200, render.account(call.base, who) | blank | counts | DATES)


def _person(call: Call) -> User:
    if call.credential.kind == "app":
        raise ApiError(403, "Resource not accessible by integration")
    return call.credential.user


@route("GET", "/user")
def get_viewer(call: Call) -> Answer:
    return _profile(call, _person(call))


@route("GET", "/user/{account_id}")
def get_user_by_id(call: Call) -> Answer:
    wanted = number(call.params["account_id"])
    return _profile(
        call, call.world.orgs_by_id.get(wanted) or found(call.world.users_by_id.get(wanted))
    )


@route("GET", "/users/{username}")
def get_user(call: Call) -> Answer:
    return _profile(call, call.world.orgs.get(call.params["username"].lower()) or call.user)


@route("GET", "/user/memberships/orgs/{org}")
def get_viewer_membership(call: Call) -> Answer:
    user = _person(call)
    role = found(call.org.members.get(user)).role
    call.credential.require(call.org, "members", "read")
    return Answer(200, render.org_membership(call.base, call.org, user, role, "active"))


@route("GET", "/rate_limit")
def get_rate_limit(call: Call) -> Answer:
    if not call.settings.rate_limit_headers:
        raise ApiError(404, "Rate limiting is not enabled.")
    limiter = call.world.limiter(call.credential)
    resources = {
        name: limiter.quota(name, call.now).report(quota_limit(call.credential, name))
        for name in ("core", "graphql")
    }
    resources["search"] = {"limit": 30, "remaining": 30, "used": 0, "reset": int(call.now) + 60}
    return Answer(200, {"resources": resources, "rate": resources["core"]})
