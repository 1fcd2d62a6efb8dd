"""When a team membership or a grant may bring a user in."""

from controller.api.reasons import Reason
from controller.github.state import Membership
from controller.kinds.collaborator import kind as collaborator
from controller.kinds.shared.access.remote import Grant
from controller.kinds.shared.people.standing import Standing
from controller.kinds.team_membership import kind as team_membership
from controller.lifecycle.bars import Bar
from controller.lifecycle.problems import Stalled
from tests.kinds.tables import ANN, IN_API, IN_CREW, Table, rows

SEAT = Table(team_membership.KIND, IN_CREW, teamRef={"name": "a"}, username="ann", role="member")
GRANT = Table(
    collaborator.KIND, IN_API, repositoryRef={"name": "a"}, username="ann", permission="push"
)
DENIAL = Stalled(Reason.ACCESS_DENIED, "a rule says so")


def refusal(outcome):
    """The reason, or None if there is a request to send."""
    assert outcome
    return None if isinstance(outcome, list) else outcome


@rows(
    "standing, expected",
    {
        "an outsider": (Standing(), None),
        "a former member": (Standing(was_member=True), "UserAbsent"),
        "who is still declared": (Standing(was_member=True, declared=True), None),
        "who is asked for": (Standing(was_member=True, bar=Bar.LIFTED), None),
        "revoked before this saw them": (Standing(bar=Bar.STANDING), "UserAbsent"),
        "about to be removed": (
            Standing(member=True, leaving=True, bar=Bar.STANDING),
            "UserAbsent",
        ),
        "their removal has not had its turn": (Standing(member=True, leaving=True), None),
        "a member again": (Standing(member=True, bar=Bar.STANDING), None),
        "an outsider, under a rule": (Standing(denial=DENIAL), "AccessDenied"),
        "which no request overrides": (Standing(denial=DENIAL, bar=Bar.LIFTED), "AccessDenied"),
        "a member, under a rule": (Standing(member=True, denial=DENIAL), None),
    },
)
def test_adding(standing, expected):
    seat = SEAT.diff(team_membership.Observed(newcomer=ANN, standing=standing), requested=True)
    grant = GRANT.diff(collaborator.Observed(ANN, standing=standing), requested=True)

    assert (refusal(seat), refusal(grant)) == (expected, expected)


@rows(
    "roles, permission, expected",
    {
        "raised": (("member", "maintainer"), "pull", "AccessDenied"),
        "lowered": (("maintainer", "member"), "admin", None),
    },
)
def test_under_a_rule_an_outsider_can_only_get_less(roles, permission, expected):
    standing, (held, wanted) = Standing(denial=DENIAL), roles
    invited = team_membership.Observed(Membership(ANN, held, "pending"), standing=standing)

    seat = SEAT.diff(invited, spec={"role": wanted})
    grant = GRANT.diff(collaborator.Observed(ANN, Grant(permission), standing=standing))

    assert (refusal(seat), refusal(grant)) == (expected, expected)
