"""Invitations that fail before they expire, and organisations that have none."""

import pytest

from controller.github.cache.view import Consistency
from controller.github.errors import Refused
from controller.lifecycle.problems import Invited, Stalled

NO_SEAT = "The organization has no seats left."


@pytest.mark.parametrize("through_a_team", [False, True])
def test_a_failed_invitation_is_reported_and_an_expired_one_repeated(
    engine, github, through_a_team
):
    login, team = github.outsider(), engine.new.team()
    person = engine.new.membership(team, login) if through_a_team else engine.new.member(login)
    with pytest.raises(Invited):
        engine.establish(team, person)
    github.simulator.expire_invitation(github.org, login)
    with pytest.raises(Invited):
        engine.converge(person)
    github.simulator.fail_invitation(github.org, login, NO_SEAT)

    with pytest.raises(Stalled, match="has no seats left") as stalled:
        engine.converge(person)

    assert stalled.value.reason == "InvitationFailed"
    assert github.state()["invitations"] == {}


@pytest.mark.parametrize("status", [400, 403, 404, 422])
def test_managed_users_have_no_invitation_lists(engine, github, status):
    github.configure(invitations=False, missing_invitations_status=status)
    login, team = github.outsider(), engine.new.team()
    engine.establish(team)

    for person in (engine.new.membership(team, login), engine.new.member(github.outsider("b"))):
        engine.apply(person)
        assert len(engine.compare(person, Consistency.CACHED).changes) == 1
        assert len(engine.converge(person)) == 1


def test_a_missing_permission_is_not_taken_for_that(engine, github):
    token = github.simulator.create_token(github.org, kind="fine-grained", permissions={})
    engine.use_token(token.value)
    member = engine.new.member(github.member())
    engine.apply(member)

    with pytest.raises(Refused):
        engine.compare(member, Consistency.CACHED)
