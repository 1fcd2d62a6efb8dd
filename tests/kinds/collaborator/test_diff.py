from controller.kinds.collaborator.kind import KIND, Observed
from controller.kinds.shared.access.remote import Grant
from controller.kinds.shared.collaborators.remote import RepositoryInvitation
from controller.kinds.shared.people.users import Lapse
from tests.kinds.tables import ANN, IN_API, Table, rows

TABLE = Table(KIND, IN_API, repositoryRef={"name": "api"}, username="ann", permission="push")
ACCESS, INVITATION = "/repos/acme/api/collaborators/ann", "/repos/acme/api/invitations/5"
CANCEL, REVOKE = (f"DELETE {INVITATION}", None), (f"DELETE {ACCESS}", None)
EXPIRED = RepositoryInvitation(5, "write", ANN, expired=True)


def grant(role):
    return f"PUT {ACCESS}", {"permission": role}


def invited(role):
    return Observed(ANN, invitation=RepositoryInvitation(5, role, ANN))


@rows(
    "permission, observed, expected",
    {
        "no such user": ("push", Observed(None), "ReconciliationFailed"),
        "a newcomer": ("write", Observed(ANN), [grant("push")]),
        "the other spelling": ("Write", Observed(ANN, Grant("push")), []),
        "another role": ("push", Observed(ANN, Grant("admin")), [grant("push")]),
        "a higher one from a team": ("push", Observed(ANN, Grant("admin", "push", "a team")), []),
        "the credential's user": (
            "push",
            Observed(ANN, Grant("admin"), locks_out=True),
            "ChangeRefused",
        ),
        "an open invitation is not sent again": ("push", invited("write"), []),
        "it is edited, in its own spelling": (
            "pull",
            invited("write"),
            [(f"PATCH {INVITATION}", {"permissions": "read"})],
        ),
        "or replaced, for a custom role": ("Auditor", invited("write"), [CANCEL, grant("Auditor")]),
        "an expired one is replaced": (
            "push",
            Observed(ANN, invitation=EXPIRED, lapse=Lapse.EXPIRED),
            [CANCEL, grant("push")],
        ),
        "a declined one is not": (
            "push",
            Observed(ANN, lapse=Lapse.DECLINED),
            "InvitationDeclined",
        ),
    },
)
def test_diff(permission, observed, expected):
    assert TABLE.diff(observed, spec={"permission": permission}) == expected


def test_an_invitation_that_it_withdraws_is_not_taken_for_declined():
    cancellation, _ = TABLE.compare(invited("write"), spec={"permission": "Auditor"}).changes

    assert cancellation.records == {"invitation_void": True}


@rows(
    "observed, expected",
    {
        "revoked": (Observed(ANN, Grant("push")), [REVOKE]),
        "an invitation may have been accepted meanwhile": (invited("write"), [CANCEL, REVOKE]),
        "the credential's user": (Observed(ANN, Grant("admin"), locks_out=True), "ChangeRefused"),
        "gone already": (Observed(None), []),
    },
)
def test_deletion(observed, expected):
    assert TABLE.delete(observed) == expected
