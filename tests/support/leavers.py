"""A person with access of every sort, given by hand, and what is left of it."""

from tests.support.planning import edited


def absence(new, login, /, **spec):
    made = edited(new.member(login, meta=spec.pop("meta", None)), absent=True, **spec)
    del made["spec"]["role"]
    return made


def invite(github, login, *repositories):
    """Or grant, to a member."""
    for name in repositories:
        path = f"/repos/{github.login}/{name}/collaborators/{login}"
        github.rest("PUT", path, {"permission": "push"})


def grant(github, login, *repositories):
    """To an outsider."""
    invite(github, login, *repositories)
    for name in repositories:
        github.simulator.accept_invitation(github.org, login, name)


def archive(github, name, *, archived=True):
    github.rest("PATCH", f"/repos/{github.login}/{name}", {"archived": archived})


def veteran(github):
    """A member in a team, with grants on `api` and the archived `old`, and invited to `web`."""
    github.simulator.seed({"repositories": ["api", "old", "web"]}, github.org)
    invite(github, github.outsider("ann"), "web")
    login = github.member("ann")
    invite(github, login, "api", "old")
    archive(github, "old")
    github.rest("POST", f"/orgs/{github.login}/teams", {"name": "crew"})
    github.rest("PUT", f"/orgs/{github.login}/teams/crew/memberships/{login}", {"role": "member"})
    return login


def traces(github, login):
    """Where GitHub has the user, or an invitation for them."""
    state = github.state()
    places = {"member": state["members"], "invited": state["invitations"]}
    places |= {f"in {slug}": team["members"] for slug, team in state["teams"].items()}
    for name, repository in state["repositories"].items():
        places |= {
            name: repository["collaborators"],
            f"invited to {name}": repository["invitations"],
        }
    return {name for name, logins in places.items() if login in logins}
