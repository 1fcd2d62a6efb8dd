"""Labels, autolinks, Pages and security features, with what GitHub refuses of each."""

import pytest

ON, OFF = {"status": "enabled"}, {"status": "disabled"}
TICKET = {"key_prefix": "TICKET-", "url_template": "https://example.com/<num>"}


def test_a_new_repository_has_nine_labels_or_the_organisations_own(api):
    api.repo()
    assert len(api.get("R/labels")) == 9
    api.refused(422, "already_exists", "POST", "R/labels", name="Help Wanted")
    api.sim.configure(api.org, default_labels=[["triage", "ffffff", ""]])
    api.repo("web")
    assert list(api.state("web")["labels"]) == ["triage"]


def test_a_label_keeps_its_id_and_other_fields_through_a_rename(api):
    api.repo()
    made = api.ok("POST", "R/labels", name="a/b 100%", color="AABBCC", description="Kept")
    renamed = api.ok("PATCH", "R/labels/A%2FB%20100%25", new_name="c++")
    assert (renamed["id"], renamed["color"], renamed["description"]) == (
        made["id"],
        "aabbcc",
        "Kept",
    )
    query = '{ repository(owner: "~", name: "api") { labels(last: 1) { nodes { id name } } } }'
    assert api.graphql(query)["data"]["repository"]["labels"]["nodes"] == [
        {"id": made["node_id"], "name": "c++"}
    ]
    for bad in ({"color": "#aabbcc"}, {"new_name": "x" * 51}, {"description": "x" * 101}):
        assert api.status("PATCH", "R/labels/bug", **bad) == 422
    assert api.ok("PATCH", "R/labels/bug", archived=True)["archived_at"]
    api.ok("DELETE", "R/labels/bug")
    assert api.status("GET", "R/labels/bug") == 404


@pytest.mark.parametrize(("permission", "status"), [("pull_requests", 201), ("contents", 403)])
def test_labels_take_issues_or_pull_requests(api, permission, status):
    api.repo()
    weak = api.with_token(kind="fine-grained", permissions={permission: "write"})
    assert weak.status("POST", "R/labels", name="new") == status


def test_an_autolinks_prefix_may_not_repeat_begin_another_or_end_in_a_digit(api):
    api.repo()
    made = api.ok("POST", "R/autolinks", **TICKET)
    assert api.get("R/autolinks") == [TICKET | {"id": made["id"], "is_alphanumeric": True}]
    for prefix in ("ticket-", "TICK", "TICKET-A", "V2", "A B"):
        api.refused(422, "key_prefix", "POST", "R/autolinks", **TICKET | {"key_prefix": prefix})
    api.refused(422, "<num>", "POST", "R/autolinks", key_prefix="A-", url_template="https://a.b")
    api.ok("DELETE", f"R/autolinks/{made['id']}")
    assert api.state("api")["autolinks"] == {}


def test_a_site_needs_its_branch_and_is_public_though_the_repository_is_not(api):
    api.repo()
    assert api.status("GET", "R/pages") == 404
    api.sim.push(api.org, "api", "main")
    api.refused(422, "branch must exist", "POST", "R/pages", source={"branch": "site"})
    api.sim.push(api.org, "api", "site")
    assert api.ok("POST", "R/pages", source={"branch": "site"})["public"]
    assert api.status("POST", "R/pages", build_type="workflow") == 409
    assert api.get("O/repos")[0]["has_pages"]
    api.ok("PUT", "R/pages", build_type="workflow")
    assert api.get("R/pages")["source"]["branch"] == "main"
    api.sim.configure(api.org, plan="team")
    api.refused(400, "Private pages is not enabled", "PUT", "R/pages", public=False)


def test_https_is_refused_until_the_domain_has_its_certificate(api):
    api.repo()
    api.ok("POST", "R/pages", build_type="workflow")
    api.ok("PUT", "R/pages", cname="docs.example.com")
    api.refused(404, "certificate does not exist", "PUT", "R/pages", https_enforced=True)
    api.sim.advance_clock(api.org, 900)
    api.ok("PUT", "R/pages", https_enforced=True)
    assert api.get("R/pages")["https_certificate"]["state"] == "approved"


def test_an_enforced_feature_is_refused_unchanged_and_the_rest_is_applied(api):
    api.repo()
    api.sim.configure(api.org, enforced_security={"api": ["secret_scanning"]})
    block = {"secret_scanning": OFF}
    api.refused(422, "enforced", "PATCH", "R", description="Half", security_and_analysis=block)
    assert api.state("api")["description"] == "Half"


@pytest.mark.parametrize(
    ("private", "products", "feature", "complaint"),
    [
        (False, "bundled", "advanced_security", "always available"),
        (True, "separate", "advanced_security", "not available"),
        (True, "bundled", "secret_scanning", "advanced security must be enabled"),
        (True, "separate", "secret_scanning_push_protection", "secret scanning must be enabled"),
        (True, "none", "secret_scanning", "not available"),
    ],
)
def test_a_feature_needs_its_product_and_what_it_rests_on(
    api, private, products, feature, complaint
):
    api.sim.configure(api.org, security_products=products)
    api.repo(private=private)
    api.refused(422, complaint, "PATCH", "R", security_and_analysis={feature: ON})


def test_only_an_admin_is_shown_the_block(api):
    api.repo()
    assert api.get("O/repos")[0]["security_and_analysis"]["secret_scanning"] == OFF
    weak = api.with_token(kind="fine-grained", permissions={"contents": "write"})
    assert "security_and_analysis" not in weak.get("R")


def test_security_updates_need_alerts_and_reporting_a_public_repository(api):
    api.repo()
    for method in ("PUT", "DELETE"):
        api.refused(422, "alerts must be enabled", method, "R/automated-security-fixes")
    assert api.status("GET", "R/automated-security-fixes") == 404
    api.ok("PUT", "R/vulnerability-alerts")
    api.ok("PUT", "R/automated-security-fixes")
    assert api.get("R")["security_and_analysis"]["dependabot_security_updates"] == ON
    api.refused(422, "must be public", "GET", "R/private-vulnerability-reporting")
    api.ok("PATCH", "R", visibility="public")
    api.ok("PUT", "R/private-vulnerability-reporting")
    assert api.get("R/private-vulnerability-reporting") == {"enabled": True}
