from msgspec.structs import replace

from controller.api.base import Named
from controller.github.state import TeamLink
from controller.kinds.team.kind import KIND, Inputs, Observed
from tests.kinds.tables import ANN, CREW, IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_ORGANIZATION, name="Crew")
PATH = "/organizations/1/team/20"
CREATE, EDIT = "POST /orgs/acme/teams", f"PATCH {PATH}"
NESTED = replace(CREW, parent=TeamLink(21, "all"))
OTHER = replace(CREW, id=22, slug="other")
UNDER = {"parentTeamRef": {"name": "all"}}


@rows(
    "spec, observed, expected",
    {
        "a new one is closed": (
            {},
            Observed(None),
            [(CREATE, {"name": "Crew", "privacy": "closed"})],
        ),
        "what is omitted is unmanaged": ({}, Observed(replace(NESTED, description="theirs")), []),
        "letter case and null are no drift": (
            {"name": "crew ", "description": ""},
            Observed(CREW),
            [],
        ),
        "only what differs is sent": (
            {"name": "New", "privacy": "closed"},
            Observed(CREW),
            [(EDIT, {"name": "New"})],
        ),
        "another's name is not taken": ({"name": "Other"}, Observed(CREW, OTHER), "NameTaken"),
        "its creator is taken out": (
            {},
            Observed(CREW, creator=ANN),
            [(f"DELETE {PATH}/memberships/ann", None)],
        ),
    },
)
def test_diff(spec, observed, expected):
    assert TABLE.diff(observed, spec=spec) == expected


@rows(
    "above, team, expected",
    {
        "created under it": (
            21,
            None,
            [(CREATE, {"name": "Crew", "privacy": "closed", "parent_team_id": 21})],
        ),
        "there already": (21, NESTED, []),
        "moved to a namesake": (23, NESTED, [(EDIT, {"parent_team_id": 23})]),
        "moved to the top": (None, NESTED, [(EDIT, {"parent_team_id": None})]),
    },
)
def test_a_parent_goes_by_its_id(above, team, expected):
    inputs = Inputs(above and Named(above, "all"))
    spec = UNDER if above else {"parentTeamRef": {}}

    assert TABLE.diff(Observed(team), spec=spec, inputs=lambda _: inputs) == expected


@rows(
    "observed, expected",
    {
        "deleted": (Observed(CREW), [(f"DELETE {PATH}", None)]),
        "its children would go too": (Observed(CREW, children=(OTHER,)), "TeamInUse"),
        "gone already": (Observed(None), []),
    },
)
def test_deletion(observed, expected):
    assert TABLE.delete(observed) == expected
