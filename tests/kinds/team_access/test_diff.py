from controller.kinds.shared.access.remote import Grant
from controller.kinds.team_access.kind import KIND, Observed
from tests.kinds.tables import CREW, IN_API, Table, rows

TABLE = Table(KIND, IN_API, repositoryRef={"name": "api"}, teamSlug="crew", permission="push")
PATH = "/organizations/1/team/20/repos/acme/api"
PARENT = "the parent team all"


@rows(
    "permission, grant, recorded, sent",
    {
        "new": ("write", None, "", "push"),
        "the other spelling": ("read", Grant("pull", "pull"), "", None),
        "a custom role's letter case": ("auditor", Grant("Auditor", "Auditor"), "", None),
        "a higher role of its own": ("push", Grant("admin", "admin"), "push", "push"),
        "a parent's higher role is no drift": ("push", Grant("admin", None, PARENT), "push", None),
        "nor at first sight": ("push", Grant("admin", None, PARENT), "", None),
        "an edit beneath it is sent": ("pull", Grant("admin", None, PARENT), "push", "pull"),
        "a parent's lower role hides nothing": (
            "admin",
            Grant("push", None, PARENT),
            "admin",
            "admin",
        ),
    },
)
def test_diff(permission, grant, recorded, sent):
    given = {"spec": {"permission": permission}, "status": {"permission": recorded}}

    found = TABLE.diff(Observed(CREW, grant), **given)

    assert found == ([(f"PUT {PATH}", {"permission": sent})] if sent else [])


def test_it_waits_for_a_team_that_does_not_exist():
    assert TABLE.diff(Observed(None, None)) == "ReconciliationFailed"


@rows(
    "observed, expected",
    {
        "revoked": (Observed(CREW, Grant("push")), [(f"DELETE {PATH}", None)]),
        "gone already": (Observed(CREW, None), []),
        "gone with its team": (Observed(None, None), []),
    },
)
def test_deletion(observed, expected):
    assert TABLE.delete(observed) == expected
