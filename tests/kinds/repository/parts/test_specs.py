"""What the parts refuse in a spec before GitHub is asked."""

from controller.kinds.repository.kind import KIND
from tests.kinds.tables import IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_ORGANIZATION, name="api")


def links(*prefixes, template="https://t.example/<num>"):
    return {"autolinks": [{"keyPrefix": each, "urlTemplate": template} for each in prefixes]}


@rows(
    ("spec", "complaint"),
    {
        "one label twice": ({"labels": [{"name": "Bug"}, {"name": "bug "}]}, "two labels have"),
        "a previous name in use": (
            {"labels": [{"name": "a"}, {"name": "b", "previousNames": ["A"]}]},
            "two labels have 'a'",
        ),
        "its own name in another case": ({"labels": [{"name": "a", "previousNames": ["A"]}]}, ""),
        "a label that is a path": ({"labels": [{"name": ".."}]}, "cannot be the name"),
        "a blank label": ({"labels": [{"name": " "}]}, "cannot be the name"),
        "two lines": ({"labels": [{"name": "a", "description": "b\nc"}]}, "must be one line"),
        "a prefix in another": (links("TICKET-", "JIRA-", "tick"), "begins with 'tick'"),
        "a prefix that ends in a digit": (links("V2"), "is not a prefix"),
        "a digit further in": (links("V2-", "a/b#"), ""),
        "no place for the number": (links("A-", template="https://t.example"), "holds <num>"),
        "a script": (links("A-", template="javascript:<num>"), "http or https"),
        "an address for a domain": ({"pages": {"cname": "https://a.example"}}, "domain name alone"),
        "no domain": ({"pages": {"cname": ""}}, ""),
        "push protection alone": (
            {"security": {"secretScanning": False, "secretScanningPushProtection": True}},
            "needs secretScanning",
        ),
        "updates without alerts": (
            {"vulnerabilityAlerts": False, "security": {"dependabotSecurityUpdates": True}},
            "needs spec.vulnerabilityAlerts",
        ),
    },
)
def test_a_mistake_is_named(spec, complaint):
    problem = TABLE.spec(spec).problem()

    assert complaint in problem if complaint else problem is None
