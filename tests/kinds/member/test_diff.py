"""Also covers when anyone may be invited again, which is the same for teams and repositories."""

from controller.github.state import Membership
from controller.kinds.member.kind import KIND, Observed
from controller.kinds.shared.people.users import Lapse
from tests.kinds.tables import ANN, IN_ORGANIZATION, Table, outcome, rows

TABLE = Table(KIND, IN_ORGANIZATION, username="Ann", role="member")
PATH = "/orgs/acme/memberships/ann"
PUT = [(f"PUT {PATH}", {"role": "member"})]
OWNER = Membership(ANN, "admin")


@rows(
    "observed, expected",
    {
        "no such user": (Observed(), "ReconciliationFailed"),
        "a member": (Observed(Membership(ANN, "member")), []),
        "an open invitation is not sent again": (
            Observed(Membership(ANN, "member", "pending")),
            [],
        ),
        "an owner is demoted": (Observed(OWNER), PUT),
        "but not the last": (Observed(OWNER, indispensable="the last owner"), "ChangeRefused"),
    },
)
def test_diff(observed, expected):
    assert TABLE.diff(observed) == expected


@rows(
    "lapse, sent, requested, expected, counted",
    {
        "the first": (None, 0, False, PUT, [0]),
        "declined": (Lapse.DECLINED, 1, False, "InvitationDeclined", []),
        "declined, and a person asks": (Lapse.DECLINED, 1, True, PUT, [0]),
        "expired three times": (Lapse.EXPIRED, 3, False, PUT, [3]),
        "expired four times": (Lapse.EXPIRED, 4, False, "InvitationExpired", []),
        "four times, and a person asks": (Lapse.EXPIRED, 4, True, PUT, [0]),
    },
)
def test_invitations(lapse, sent, requested, expected, counted):
    observed = Observed(invitee=ANN, lapse=lapse)

    found = TABLE.compare(observed, status={"invitationsSent": sent}, requested=requested)

    assert outcome(found) == expected
    assert [change.records["invitations_sent"] for change in found.changes] == counted


@rows(
    "status, state, count",
    {
        "newly seen": ({"invitationsSent": 2}, "pending", 3),
        "seen again": ({"invitationsSent": 3, "invitationPending": True}, "pending", 3),
        "accepted": ({"invitationsSent": 3, "invitationPending": True}, "active", 0),
    },
)
def test_an_invitation_is_counted_once(status, state, count):
    found = TABLE.compare(Observed(Membership(ANN, "member", state)), status=status)

    assert found.observation.fields["invitations_sent"] == count


@rows(
    "observed, expected, exclusive",
    {
        "a member": (Observed(Membership(ANN, "member")), [(f"DELETE {PATH}", None)], [False]),
        "owners go one at a time": (Observed(OWNER), [(f"DELETE {PATH}", None)], [True]),
        "and the last stays": (Observed(OWNER, indispensable="the last"), "ChangeRefused", []),
        "gone already": (Observed(), [], []),
    },
)
def test_deletion(observed, expected, exclusive):
    found = TABLE.compare(observed, deleting=True)

    assert (outcome(found), [change.exclusive for change in found.changes]) == (expected, exclusive)
