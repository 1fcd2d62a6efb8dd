"""What becomes of the invitation to the organisation when an outsider's membership is revoked."""

from contextlib import suppress

import pytest

from controller.lifecycle.problems import Invited
from tests.support.planning import new


class Outsider:
    def __init__(self, engine):
        self.engine, self.github, self.login = engine, engine.github, engine.github.outsider()
        self.root = f"/orgs/{self.github.login}"
        engine.establish(new.team("crew"), new.team("band"))

    def seat(self, team):
        return new.membership(new.team(team), self.login, meta=team, deletionPolicy="Revoke")

    def add(self, manifest):
        with suppress(Invited):
            self.engine.establish(manifest)

    def revoke(self, team):
        self.engine.remove(self.seat(team))

    def invite_by_hand(self, role="member"):
        self.github.rest("PUT", f"{self.root}/memberships/{self.login}", {"role": role})

    @property
    def invited_to(self):
        """The teams in the open invitation, or None if there is none."""
        invitation = self.github.state()["invitations"].get(self.login)
        return invitation and set(invitation["teams"])


@pytest.fixture
def outsider(engine):
    return Outsider(engine)


@pytest.mark.parametrize("order", [("crew", "band"), ("band", "crew")])
def test_a_shared_invitation_is_withdrawn_by_the_last_to_go(outsider, order):
    outsider.add(outsider.seat("crew"))
    outsider.add(outsider.seat("band"))

    outsider.revoke(order[0])
    assert outsider.invited_to == {order[1]}
    outsider.revoke(order[1])
    assert outsider.invited_to is None


def test_it_is_withdrawn_after_the_team_has_been_deleted(outsider):
    outsider.add(outsider.seat("crew"))
    outsider.github.rest("DELETE", f"{outsider.root}/teams/crew")

    outsider.revoke("crew")

    assert outsider.invited_to is None


def test_it_is_handed_on_to_a_membership_that_has_yet_to_be_applied(outsider):
    outsider.add(outsider.seat("crew"))
    outsider.engine.apply(outsider.seat("band"))

    outsider.revoke("crew")
    assert outsider.invited_to == set()
    outsider.add(outsider.seat("band"))
    outsider.revoke("band")
    assert outsider.invited_to is None


@pytest.mark.parametrize("with_the_team", [False, True])
def test_an_invitation_that_a_person_had_sent_stays(outsider, with_the_team):
    outsider.invite_by_hand()
    if with_the_team:
        outsider.github.rest("PUT", f"{outsider.root}/teams/crew/memberships/{outsider.login}", {})
    for team in ("crew", "band"):
        outsider.add(outsider.seat(team))

    for team in ("crew", "band"):
        outsider.revoke(team)

    assert outsider.invited_to == set()


@pytest.mark.parametrize("need", ["member object", "another team", "owner", "sent anew"])
def test_an_invitation_that_has_come_to_be_needed_stays(outsider, need):
    github, path = outsider.github, f"{outsider.root}/memberships/{outsider.login}"
    outsider.add(outsider.seat("crew"))
    match need:
        case "member object":
            outsider.engine.apply(new.member(outsider.login))
        case "another team":
            github.rest("PUT", f"{outsider.root}/teams/band/memberships/{outsider.login}", {})
        case "owner":
            outsider.invite_by_hand("admin")
        case "sent anew":
            boss = github.member("boss")
            github.rest("PUT", f"{outsider.root}/memberships/{boss}", {"role": "admin"})
            github.rest("DELETE", path)
            token = github.simulator.create_token(github.org, user=boss)
            github.simulator.rest(token, "PUT", path, {"role": "member"})

    outsider.revoke("crew")

    assert outsider.invited_to == ({"band"} if need == "another team" else set())


def test_one_who_has_accepted_unnoticed_stays_a_member(outsider):
    outsider.add(outsider.seat("crew"))
    outsider.github.simulator.accept_invitation(outsider.github.org, outsider.login)

    outsider.revoke("crew")

    state = outsider.github.state()
    assert outsider.login in state["members"]
    assert state["teams"]["crew"]["members"] == {}
