"""`spec.labels`, against the simulator."""

import pytest

from controller.github.state import Repository, User
from controller.kinds.repository.parts.labels import remote
from controller.lifecycle.change import Change, Verb
from tests.kinds.tables import rows

AWKWARD = ["a/b", "100% c++", "*?#", "é 🚀", "%2F"]


@pytest.mark.parametrize("colors", ["lowered", "kept"])
def test_a_new_repositorys_own_labels_are_adopted_and_the_rest_left(api, github, colors):
    github.configure(label_colors=colors)
    labels = [
        {"name": "Bug", "color": "#FF0000"},
        {"name": "question", "description": ""},
        {"name": " triage ", "color": "AABBCC", "description": " New "},
    ]

    writes = api.apply(labels=labels)

    assert writes[1:] == ["PATCH /labels/bug", "PATCH /labels/question", "POST /labels"]
    held = api.held("labels")
    assert held["Bug"] == {"color": "ff0000", "description": "Something isn't working"}
    assert held["question"] == {"color": "d876e3", "description": None}
    assert held["triage"] == {"color": "aabbcc", "description": "New"}
    assert len(held) == 10
    api.by_hand("PATCH", "/labels/triage", color="AABBCC")
    assert api.apply(labels=labels) == []
    assert api.apply(labels=[]) == []


def test_any_name_stays_one_segment_of_the_path(api):
    for color in ("111111", "222222"):
        api.apply(labels=[{"name": name, "color": color} for name in AWKWARD])

    assert {api.held("labels")[name]["color"] for name in AWKWARD} == {"222222"}


def test_a_previous_name_is_renamed_in_place(api):
    api.exists()
    before = api.by_hand("GET", "/labels/bug")["id"]

    writes = api.apply(labels=[{"name": "kind/bug", "previousNames": ["defect", "BUG"]}])

    assert writes == ["PATCH /labels/bug"]
    assert api.by_hand("GET", "/labels/kind%2Fbug")["id"] == before


def test_a_previous_name_beside_the_present_one_is_left_with_a_warning(api):
    labels = [{"name": "bug", "previousNames": ["invalid"]}]
    api.exists()

    assert api.apply(labels=labels) == []
    assert '"invalid" is left as it is' in api.compare(labels=labels).observation.warning


def test_a_rename_in_github_is_set_back_unless_the_spec_has_let_go(api, engine):
    api.apply(labels=[{"name": "bug"}])
    api.by_hand("PATCH", "/labels/bug", new_name="defect")
    assert api.apply(labels=[{"name": "bug"}]) == ["PATCH /labels/defect"]

    api.by_hand("PATCH", "/labels/bug", new_name="defect")
    assert api.apply(labels=[{"name": "bug"}, {"name": "defect"}]) == ["POST /labels"]

    api.apply()
    assert "labelIDs" not in engine.status(api.manifest)


def test_an_archived_label_counts_and_stays_archived(api):
    api.exists()
    api.by_hand("PATCH", "/labels/bug", archived=True)

    assert api.apply(labels=[{"name": "bug", "color": "000000"}]) == ["PATCH /labels/bug"]
    assert api.by_hand("GET", "/labels/bug")["archived_at"]


def test_refused_labels_are_named_and_hold_back_nothing_but_archiving(api, github):
    github.configure(most_labels=9)
    many = [{"name": f"new-{n}"} for n in range(15)]

    error = api.fails(
        labels=[*many, {"name": "bug", "color": "000000"}],
        security={"secretScanning": True},
        pages={"buildType": "workflow", "public": True},
        archived=True,
    )

    assert str(error).startswith("labels[new-0], labels[new-1], ")
    assert str(error).count("more than 9 labels") == 1
    assert api.held("labels")["bug"]["color"] == "000000"
    assert api.held("security") == ["secret_scanning"]
    assert api.held("pages")
    assert not api.held("archived")


def test_labels_that_cannot_be_read_hold_back_no_other_part(api, engine, github):
    permissions = {"administration": "write", "organization_administration": "read"}
    made = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)
    engine.use_token(made.value)

    error = api.fails(labels=[{"name": "bug"}], security={"secretScanning": True})

    assert "cannot read its labels" in str(error)
    assert api.held("security") == ["secret_scanning"]


@rows(
    ("spec", "woken"),
    {
        "declared": ({"labels": [{"name": "bug"}]}, {("GitHubRepository", "api")}),
        "not": ({}, set()),
    },
)
def test_an_event_wakes_only_a_repository_that_declares_labels(api, deliveries_of, spec, woken):
    api.apply(**spec)

    deliveries = deliveries_of(lambda: api.by_hand("DELETE", "/labels/bug"))

    assert api.engine.woken_by(deliveries) == woken


def test_a_label_of_any_name_can_be_removed(api, engine, github):
    api.apply(labels=[{"name": name} for name in AWKWARD])
    repository = Repository(1, "api", User(1, github.login))

    for name in AWKWARD:
        request = remote.remove(repository, remote.Label("", name, ""))
        engine.send(api.manifest, Change(Verb.DELETE, "label", request))

    assert len(api.held("labels")) == 9
