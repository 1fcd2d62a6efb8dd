"""`spec.security`, against the simulator."""

import pytest

from controller.api.reasons import Reason
from controller.lifecycle.change import Danger
from tests.kinds.tables import rows

SCANNING = {"secretScanning": True, "secretScanningPushProtection": True}
UPDATES = "/automated-security-fixes"
REPORTING = {"privateVulnerabilityReporting": True}


def off(features):
    return dict.fromkeys(features, False)


@rows(
    ("products", "product"),
    {"separate": ("separate", "codeSecurity"), "bundled": ("bundled", "advancedSecurity")},
)
def test_each_goes_on_after_what_it_needs_and_off_before(api, github, products, product):
    github.configure(security_products=products)
    features = {product: True, **SCANNING}

    api.apply(security=features)
    assert len(api.held("security")) == 3
    assert set(api.dangers(security=off(features)).values()) == {Danger.WEAKENING}
    assert len(api.apply(security=off(features))) == 3
    assert api.held("security") == []


@pytest.mark.parametrize("products", ["separate", "none"])
@pytest.mark.parametrize("read_as", ["missing", "shown"])
def test_alerts_go_on_before_updates_and_off_after_them(api, github, products, read_as):
    github.configure(security_products=products, security_updates_off=read_as)
    github.configure(security_updates_paused=True)
    api.exists()

    def switch(on):
        return api.apply(vulnerabilityAlerts=on, security={"dependabotSecurityUpdates": on})

    assert switch(True) == ["PUT /vulnerability-alerts", f"PUT {UPDATES}"]
    assert switch(False) == [f"DELETE {UPDATES}", "DELETE /vulnerability-alerts"]


def test_updates_do_not_turn_on_alerts_that_are_unmanaged(api):
    error = api.fails(security={"dependabotSecurityUpdates": True})

    assert "security.dependabotSecurityUpdates: GitHub answered 422" in str(error)
    assert not api.held("vulnerability_alerts")


def test_an_enforced_feature_is_not_named_unless_it_differs_and_then_fails_alone(api, github):
    github.configure(enforced_security={"api": ["code_security"]})
    api.exists()
    api.apply(description="One", security={"codeSecurity": False, "secretScanning": True})

    error = api.fails(description="Two", security={"codeSecurity": True, **SCANNING})

    assert str(error).startswith("security.codeSecurity: GitHub answered 422")
    assert "enforced security configuration" in str(error)
    assert api.held("description") == "Two"
    assert api.held("security") == ["secret_scanning", "secret_scanning_push_protection"]


def test_a_public_repository_is_never_sent_what_it_always_has(api):
    api.exists(private=False)
    assert api.apply(security={"advancedSecurity": True, "codeSecurity": True}) == []

    found = api.compare(security={"advancedSecurity": False})

    assert not found.changes
    assert "has no effect; a public repository always has it" in found.observation.warning


@rows(
    ("products", "feature"),
    {"no product": ("none", "secretScanning"), "the other": ("separate", "advancedSecurity")},
)
def test_a_feature_that_github_does_not_show_is_never_written(api, github, products, feature):
    github.configure(security_products=products)
    api.exists()
    traffic = github.traffic()

    error = api.fails(security={feature: True})

    assert (error.reason, feature in error.message) == (Reason.PERMISSION_MISSING, True)
    assert api.apply(security={feature: False}) == traffic.writes() == []


def test_off_is_not_believed_by_a_credential_that_is_shown_nothing(api, engine, github):
    api.exists()
    made = github.simulator.create_token(github.org, kind="fine-grained", permissions={})
    engine.use_token(made.value)

    assert api.fails(security={"secretScanning": False}).reason == Reason.PERMISSION_MISSING


def test_advanced_security_stays_on_while_the_spec_wants_what_rests_on_it(api, github):
    github.configure(security_products="bundled")
    api.apply(security={"advancedSecurity": True, **SCANNING})

    error = api.fails(security={"advancedSecurity": False, **SCANNING})

    assert error.reason == Reason.INVALID_DESIRED_STATE
    assert len(api.held("security")) == 3


def test_reporting_is_asked_about_only_while_the_repository_is_public(api, github):
    api.exists()
    traffic = github.traffic()
    assert api.apply(security=REPORTING) == []
    assert not any("reporting" in each for each in traffic.requests())

    planned = api.compare(visibility="public", security=REPORTING).changes
    assert planned[-1].differences[0].field == "security.privateVulnerabilityReporting"
    api.apply(visibility="public", security=REPORTING)
    assert api.held("security") == ["private_vulnerability_reporting"]


def test_a_host_without_reporting_still_gets_the_other_features(api, github):
    github.configure(enterprise_version="3.17.0")
    api.exists(private=False)

    assert "privateVulnerabilityReporting" in api.fails(security=REPORTING | SCANNING).message
    assert len(api.held("security")) == 2


def test_going_private_warns_of_the_bill_and_switches_scanning_on_again(api):
    api.apply(visibility="public", security=SCANNING)

    assert "bills" in api.compare(visibility="private", security=SCANNING).observation.warning
    assert len(api.apply(visibility="private", security=SCANNING)) == 3


def test_what_archiving_switches_off_or_hides_is_no_drift(api):
    security = {"dependabotSecurityUpdates": True, **REPORTING}
    spec = {"visibility": "public", "vulnerabilityAlerts": True, "security": security}

    api.apply(**spec, archived=True)
    assert api.held("archived")
    api.apply(**spec, archived=False)
    assert len(api.held("security")) == 2
