"""The four parts in `import` and `plan`, and how many requests they take."""

import re
from collections import Counter
from contextlib import closing

from controller.github.cache.view import Consistency
from tests.kinds.engine import Engine
from tests.offline.organisation import command, create_repository, imported, manifests_in
from tests.support.planning import new
from tests.support.remote import SimulatedOrg

PARTS = ("security", "pages", "labels", "autolinks")
TEMPLATE = "https://t.example/<num>"
FURNISHED = {
    "security": ["secret_scanning", "dependabot_security_updates"],
    "labels": {"bug": "1e3000", "yes": "008672", "..": "ffffff"},
    "autolinks": {"T-": TEMPLATE},
    "pages": True,
}


def routes(traffic):
    """The reads of the list of repositories, and of single ones, by their last segment."""
    own = r"GET /(?:repos/[^/]+/[^/]+/|orgs/[^/]+/(?=repos))(.*)|GET /(repositories)/\d+"
    found = filter(None, (re.fullmatch(own, each) for each in traffic.requests()))
    counts = Counter(match[1] or match[2] for match in found)
    return {name: count for name, count in counts.items() if not name.startswith("actions")}


def test_what_is_imported_plans_clean_and_can_be_made_again(github, github_simulator, tmp_path):
    github.simulator.seed({"parts": {"site": FURNISHED}}, github.org)
    create_repository(github, "plain", private=True)
    inner = create_repository(github, "inner", private=True)
    github.rest("POST", f"{inner}/pages", {"build_type": "workflow"})
    github.rest("PUT", f"{inner}/pages", {"public": False, "cname": "inner.example"})
    traffic = github.traffic()

    report = imported(github, tmp_path, "--kind", "Repository")

    wanted = {"repos": 1, "autolinks": 3, "pages": 2, "private-vulnerability-reporting": 1}
    assert routes(traffic) == wanted
    assert report.count("GitHub's nine labels") == 1
    assert 'the label ".." of site' in report
    manifests = {each["spec"]["name"]: each for each in manifests_in(tmp_path)}
    assert manifests["site"]["spec"]["labels"] == [
        {"name": "bug", "color": "1e3000"},
        {"name": "yes", "color": "008672"},
    ]
    assert manifests["plain"]["spec"].keys() & PARTS == {"security"}

    traffic = github.traffic()
    planned = command(github, "plan", "-f", tmp_path)
    assert planned.returncode == 0, planned.stdout + planned.stderr
    assert "Plan: no changes" in planned.stdout
    assert "warning" not in planned.stdout.lower()
    assert routes(traffic) == wanted | {"autolinks": 1}

    other = SimulatedOrg(github_simulator)
    with closing(Engine(other)) as engine:
        for each in manifests.values():
            spec = {name: it for name, it in each["spec"].items() if name != "providerConfigRef"}
            engine.establish(new.repository(**spec, autoInit=True))
    for name, held in github.state()["repositories"].items():
        made = other.state()["repositories"][name]
        held["labels"].pop("..", None)
        for labels in held["labels"], made["labels"]:
            labels["bug"].pop("description")  # an empty one is left unmanaged
        assert [made[part] for part in PARTS] == [held[part] for part in PARTS]


def test_a_plain_import_has_no_part_and_asks_for_none(github, tmp_path):
    github.simulator.seed({"parts": dict.fromkeys("abc", FURNISHED)}, github.org)
    github.configure(graphql_forbidden_fields=["Repository.labels"])
    traffic = github.traffic()

    imported(github, tmp_path)

    assert not any(each["spec"].keys() & PARTS for each in manifests_in(tmp_path))
    assert routes(traffic)["repos"] == 1
    asked = " ".join(routes(traffic)).replace("github-pages", "")  # The site's environment.
    assert not re.search("labels|autolinks|pages|security|reporting", asked)


def test_a_free_organisation_is_soon_asked_for_no_more_autolinks(github, tmp_path):
    github.simulator.seed({"repositories": [f"r{n}" for n in range(12)]}, github.org, plan="free")
    traffic = github.traffic()

    report = imported(github, tmp_path, "--kind", "Repository")

    assert routes(traffic)["autolinks"] <= 4  # one for each worker
    assert report.count("autolinks") == 1


def test_a_drift_check_reads_in_bulk_and_sees_drift(engine, github):
    github.simulator.seed({"parts": dict.fromkeys("abc", FURNISHED)}, github.org)
    spec = {
        "security": {"secretScanning": True, "dependabotSecurityUpdates": True},
        "labels": [{"name": "yes", "color": "008672"}],
        "pages": {"enabled": True},
    }
    repositories = [new.repository(name, **spec) for name in "abc"]
    engine.apply(*repositories)
    github.rest("PATCH", f"/repos/{github.login}/a/labels/yes", {"color": "000000"})
    github.rest("DELETE", f"/repos/{github.login}/a/automated-security-fixes")
    traffic = github.traffic()

    found = engine.compare(repositories[0], Consistency.CACHED)

    assert [change.differences[0].field for change in found.changes] == [
        "security.dependabotSecurityUpdates",
        "labels[yes].color",
    ]
    assert routes(traffic) == {"repos": 1, "pages": 1}
    assert engine.bulk_shortfall == ""
