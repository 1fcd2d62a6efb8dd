"""From what was read to who has which role, and through what."""

import tracemalloc
from itertools import islice

import pytest

from controller.github.state import TeamLink
from controller.lifecycle.grants import Doubt, Given, Means
from controller.offline.entitlements.facts import (
    Effective,
    Facts,
    Person,
    Question,
    Ranks,
    Repository,
    Team,
)
from controller.offline.entitlements.rows import rows

ENG, WEB, UI, OPS = (TeamLink(*each) for each in enumerate(("eng", "web", "ui", "ops")))
RANKS = Ranks({"Releaser": "push"})
MEMBER, OWNER = Person("ann"), Person("ann", owner=True)


def team(to, role, doubt=Doubt.ROLE):
    return Given(to, role, Means.TEAM, doubt=doubt)


def direct(role, doubt=Doubt.NONE):
    return Given("ann", role, Means.DIRECT, doubt=doubt)


def org_role(to, role, name="auditor", doubt=Doubt.NONE):
    return Given(to, role, Means.ORGANIZATION_ROLE, name, doubt)


def case(*grants, who=MEMBER, base="", teams=(), everywhere=(), effective=None, min_role="pull"):
    """`ui` is under `web`, which is under `eng`."""
    parents = {ENG: None, WEB: ENG.id, UI: WEB.id, OPS: None}
    facts = Facts(
        ranks=RANKS,
        base_permission=base,
        people=[who] if who else [],
        teams={it.id: Team(it.slug, up, ("ann",) * (it in teams)) for it, up in parents.items()},
        everywhere=everywhere,
        repositories=[Repository("api", grants, effective)],
    )
    return facts, Question(min_role=min_role)


INVITATION = Given("ann", "admin", Means.INVITATION)
CASES = {
    "a member without a base permission has nothing": (case(), None),
    "an owner needs no base permission": (case(who=OWNER, base="pull"), ["admin", "owner (admin)"]),
    "an outsider gets no base permission": (
        case(direct("pull"), who=None, base="push"),
        ["read", "direct grant (read)"],
    ),
    "the highest role wins, and every way is named": (
        case(direct("triage"), team(OPS, "maintain"), base="pull", teams=[OPS]),
        ["maintain", "team ops (maintain)", "direct grant (triage)", "base permission (read)"],
    ),
    "a grant reaches the teams below": (
        case(team(ENG, "push"), teams=[UI, ENG]),
        ["write", "team eng (write)", "team ui > team web > team eng (write)"],
    ),
    "and not those above": (case(team(WEB, "push"), teams=[ENG]), None),
    "unrelated teams do not hide each other's role": (
        case(team(ENG, "push"), team(OPS, "push"), teams=[ENG, OPS]),
        ["write", "team eng (write)", "team ops (write)"],
    ),
    "a child may show its parent's role": (
        case(team(ENG, "admin"), team(WEB, "admin", Doubt.GRANT), teams=[WEB]),
        ["admin", "team web (at most admin)", "team web > team eng (admin)"],
    ),
    "a direct grant may show a team's role": (
        case(direct("push", Doubt.ROLE), team(OPS, "push"), teams=[OPS]),
        ["write", "direct grant (at most write)", "team ops (write)"],
    ),
    "or an owner's": (
        case(direct("admin", Doubt.ROLE), who=OWNER),
        ["admin", "owner (admin)", "direct grant (at most admin)"],
    ),
    "a role that nothing else explains is the grant's own": (
        case(direct("push", Doubt.ROLE), INVITATION, base="pull"),
        ["write", "direct grant (write)", "base permission (read)", "invitation (admin)"],
    ),
    "a custom role is above its base and below the next": (
        case(direct("push"), team(OPS, "Releaser"), teams=[OPS]),
        ["Releaser", "team ops (Releaser)", "direct grant (write)"],
    ),
    "so it falls short of the next": (case(direct("Releaser"), min_role="maintain"), None),
    "and its base falls short of it": (case(direct("push"), min_role="Releaser"), None),
    "a custom role of unknown base is not filtered out": (
        case(direct("Other"), min_role="maintain"),
        ["Other", "direct grant (Other)"],
    ),
    "an organisation role comes directly and through teams": (
        case(everywhere=[org_role("ann", "push"), org_role(ENG, "push")], teams=[WEB]),
        [
            "write",
            "organisation role auditor (write)",
            "team web > team eng > organisation role auditor (write)",
        ],
    ),
    "holders who only inherit it are not said to have it themselves": (
        case(
            everywhere=[org_role(it, "pull", doubt=Doubt.GRANT) for it in ("ann", WEB, ENG)],
            teams=[WEB],
        ),
        ["read", "team web > team eng > organisation role auditor (read)"],
    ),
    "a team that is listed for its organisation role has no grant": (
        case(team(OPS, "pull", Doubt.GRANT), everywhere=[org_role(OPS, "pull")], teams=[OPS]),
        ["read", "team ops > organisation role auditor (read)"],
    ),
    "unless it shows more than that gives": (
        case(team(OPS, "push", Doubt.GRANT), everywhere=[org_role(OPS, "pull")], teams=[OPS]),
        ["write", "team ops (write)", "team ops > organisation role auditor (read)"],
    ),
    "an organisation role that only the repository shows still counts": (
        case(org_role(OPS, "push", "", Doubt.GRANT), teams=[OPS]),
        ["write", "team ops > organisation role (write)"],
    ),
    "an invitation alone gives its role": (
        case(INVITATION, who=None),
        ["admin", "invitation (admin)"],
    ),
    "an invitation to the organisation does not raise a role that is held": (
        case(direct("pull"), team(OPS, "push"), who=Person("ann", True, True), teams=[OPS]),
        [
            "read",
            "direct grant (read)",
            "invitation to the organisation > owner (admin)",
            "invitation to the organisation > team ops (write)",
        ],
    ),
    "lesser grants are left out under a least role": (
        case(direct("pull"), INVITATION, base="pull", min_role="push"),
        ["admin", "invitation (admin)"],
    ),
    "an archived repository's only team gives the user's role": (
        case(team(OPS, "pull"), teams=[OPS], effective=Effective({"ann": "admin"}, "pull")),
        ["admin", "team ops (admin)"],
    ),
    "of two, either may": (
        case(
            *(team(it, "pull") for it in (ENG, OPS)),
            teams=[ENG, OPS],
            effective=Effective({"ann": "push"}, "pull"),
        ),
        ["write", "team eng (at most write)", "team ops (at most write)"],
    ),
    "an invitee has no role there to tell it by": (
        case(
            team(OPS, "pull"),
            who=Person("ann", invited=True),
            teams=[OPS],
            effective=Effective({}, "pull"),
        ),
        ["read", "invitation to the organisation > team ops (at least read)"],
    ),
    "the base permission can hide it too": (
        case(team(OPS, "pull"), teams=[OPS], base="push", effective=Effective({}, "push")),
        ["write", "team ops (at most write)", "base permission (write)"],
    ),
}


@pytest.mark.parametrize(("given", "expected"), CASES.values(), ids=CASES)
def test_the_role_and_the_ways_to_it(given, expected):
    assert [[row.role, *row.via] for row in rows(*given)] == ([expected] if expected else [])


def test_rows_are_sorted_and_users_found_whatever_their_case():
    people = [Person(each) for each in ("Cy", "bo", "Al")]
    facts = Facts(base_permission="pull", people=people, repositories=[*map(Repository, "Ba")])
    found = rows(facts, Question(users=frozenset({"cy", "bo"})))
    assert [row[:2] for row in found] == [("bo", "a"), ("Cy", "a"), ("bo", "B"), ("Cy", "B")]


def test_teams_that_moved_into_a_ring_while_they_were_listed_end_it():
    teams = {ENG.id: Team("eng", WEB.id), WEB.id: Team("web", ENG.id, ("ann",))}
    facts = Facts(teams=teams, repositories=[Repository("api", [team(ENG, "push")])])
    assert [row.via for row in rows(facts, Question())] == [("team web > team eng (write)",)]


def test_four_million_rows_are_never_held_together():
    logins = tuple(f"user-{number}" for number in range(2000))
    facts = Facts(
        base_permission="pull",
        people=[*map(Person, logins)],
        teams={ENG.id: Team("eng", None, logins)},
        repositories=[Repository(f"r{number}", [team(ENG, "push")]) for number in range(2000)],
    )
    tracemalloc.start()
    try:
        assert sum(row.role == "write" for row in islice(rows(facts, Question()), 4001)) == 4001
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()
