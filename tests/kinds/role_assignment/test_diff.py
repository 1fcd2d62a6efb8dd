from controller.api.base import Named
from controller.kinds.role_assignment.kind import KIND, Observed
from controller.kinds.shared.organization_roles.remote import Holder, Role
from controller.lifecycle.problems import Invited
from tests.kinds.tables import IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_ORGANIZATION, role="Auditor", teamSlug="old-slug")
OF_USER = {"teamSlug": None, "username": "ANN"}
ROLES = "/orgs/acme/organization-roles"
ROLE, CREW, ANN = Role(7, "auditor"), Named(20, "crew"), Named(2, "ann")
HELD = Holder(20, "crew", assignment="direct")


@rows(
    "observed, spec, expected",
    {
        "held": (Observed(ROLE, CREW, HELD), {}, []),
        "by the present slug": (Observed(ROLE, CREW), {}, [(f"PUT {ROLES}/teams/crew/7", None)]),
        "a user": (Observed(ROLE, ANN), OF_USER, [(f"PUT {ROLES}/users/ann/7", None)]),
        "no such team": (Observed(ROLE), {}, "DependencyUnavailable"),
        "not a member yet": (Observed(ROLE, ANN, outside=Invited("ann")), OF_USER, []),
    },
)
def test_diff(observed, spec, expected):
    assert TABLE.diff(observed, spec=spec) == expected


@rows(
    "observed, expected",
    {
        "this role alone": (Observed(ROLE, CREW, HELD), [(f"DELETE {ROLES}/teams/crew/7", None)]),
        "not held": (Observed(ROLE, CREW), []),
        "the role is gone": (Observed(None), []),
        "another object has it": (Observed(ROLE, CREW, HELD, declared_again=True), []),
    },
)
def test_deletion(observed, expected):
    assert TABLE.delete(observed) == expected
