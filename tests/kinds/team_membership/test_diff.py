from controller.github.state import Membership
from controller.kinds.shared.people.users import Lapse
from controller.kinds.team_membership.kind import KIND, Observed
from tests.kinds.tables import ANN, IN_CREW, Table, rows

TABLE = Table(KIND, IN_CREW, teamRef={"name": "crew"}, username="ann", role="member")
PATH = "/organizations/1/team/20/memberships/ann"
PUT = [(f"PUT {PATH}", {"role": "member"})]
MAINTAINER = Membership(ANN, "maintainer")


@rows(
    "observed, expected",
    {
        "no such user": (Observed(), "ReconciliationFailed"),
        "a newcomer": (Observed(newcomer=ANN), PUT),
        "one who declined": (Observed(newcomer=ANN, lapse=Lapse.DECLINED), "InvitationDeclined"),
        "a member": (Observed(Membership(ANN, "member")), []),
        "a maintainer is demoted": (Observed(MAINTAINER), PUT),
        "an owner only looks like one": (Observed(MAINTAINER, shown_as_maintainer=True), []),
        "the credential's user": (Observed(MAINTAINER, locks_out=True), "ChangeRefused"),
    },
)
def test_diff(observed, expected):
    assert TABLE.diff(observed) == expected


@rows("outsider", {"an outsider": True, "a member": False})
def test_only_an_invitation_counts_against_the_limit_on_new_content(outsider):
    [change] = TABLE.compare(Observed(newcomer=ANN, outsider=outsider)).changes

    assert change.request.creates is outsider


@rows(
    "observed, expected",
    {
        "removed": (Observed(MAINTAINER), [(f"DELETE {PATH}", None)]),
        "the credential's user": (Observed(MAINTAINER, locks_out=True), "ChangeRefused"),
        "gone already": (Observed(), []),
    },
)
def test_deletion(observed, expected):
    assert TABLE.delete(observed) == expected
