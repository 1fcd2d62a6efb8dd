"""Each alert under `promtool test rules`: a fault that fires it, and a near miss that does not.

A case is laid over two healthy replicas, has a sample a minute, and checks every alert, so a fault
must raise its own alert and no other.
"""

import subprocess
from dataclasses import dataclass, field

import pytest
import yaml

from sandbox.tools import tool
from tests.observability.shipped import ALERTS, GITHUB, OWN, RULE_FILE

PREFIX = "GitHubOperator"
MINUTES = 130  # past the longest `for`
ZERO, ONE, GONE = f"0+0x{MINUTES}", f"1+0x{MINUTES}", None
INSTALLATION = {"namespace": "ops", "job": "metrics"}


def series(name, instance="leader", **labels):
    pairs = sorted({**INSTALLATION, "instance": instance, **labels}.items())
    return name + "{" + ",".join(f'{key}="{value}"' for key, value in pairs) + "}"


def steady(value):
    return f"{value}+0x{MINUTES}"


def rising(step):
    return f"0+{step}x{MINUTES}"


def check(name):
    return series(f"{OWN}health_check", check=name)


def ignored(name):
    return series(f"{OWN}health_check_ignored", check=name)


def requests(code):
    return series(f"{GITHUB}api_requests_total", method="GET", status_code=code)


def lag(late):
    """Of 120 timers a minute, this many run between 1 and 2.5 seconds late."""
    name = f"{OWN}event_loop_lag_seconds_bucket"
    counts = {"0.01": 120 - late, "1": 120 - late, "2.5": 120, "+Inf": 120}
    return {series(name, le=bound): rising(count) for bound, count in counts.items()}


BUILD, STANDBY_BUILD = (series(f"{OWN}build_info", each) for each in ("leader", "standby"))
HEALTHY, CONVERGED = (series(f"{OWN}condition", condition=c) for c in ("Healthy", "Converged"))
KEYS = {"kind": "GitHubRepository", "collection": "deployKeys"}
SECOND_LEADER = series(f"{OWN}condition", "standby", condition="Healthy")
REMAINING, LIMIT, RESET = (
    series(f"{GITHUB}rate_limit_{name}", resource="core")
    for name in ("remaining", "limit", "reset_timestamp_seconds")
)
LIMITS_MET = series(f"{GITHUB}rate_limit_events_total", kind="secondary")
NO_RESPONSE = series(f"{GITHUB}api_transport_errors_total", method="GET")
DRIFT, EDITS = (
    series(f"{OWN}changes_total", kind="GitHubTeam", cause=c) for c in ("drift", "edit")
)
STRETCH = series(f"{OWN}drift_interval_stretch_ratio")
PANICS = "controller_runtime_reconcile_panics_total"
STARTED = "process_start_time_seconds"
ONCE = f"0+0x4 1+0x{MINUTES}"

BASELINE = {
    **dict.fromkeys((BUILD, STANDBY_BUILD, HEALTHY, CONVERGED), ONE),
    **{check(name): ONE for name in ("GitHubReachable", "CRDsCurrent")},
    **{ignored(name): ZERO for name in ("GitHubReachable", "CRDsCurrent")},
    **dict.fromkeys((LIMITS_MET, NO_RESPONSE, DRIFT), ZERO),
    REMAINING: steady(4000),
    LIMIT: steady(5000),
    RESET: f"1800+60x{MINUTES}",
    requests(304): rising(60),
    **lag(0),
}


@dataclass(frozen=True)
class Case:
    alert: str
    fault: dict
    fires_at: int  # minutes
    summary: str
    near_miss: dict
    labels: dict = field(default_factory=dict)


CASES = {
    "no replica": Case(
        "Absent",
        fault=dict.fromkeys(BASELINE, GONE),
        fires_at=10,
        summary="Prometheus can scrape no replica of the GitHub operator.",
        near_miss={STANDBY_BUILD: GONE},
        labels=dict.fromkeys(INSTALLATION),
    ),
    "held removals": Case(
        "RemovalsHeld",
        fault={
            series(f"{OWN}removals", state="held"): steady(200),
            check("RemovalsWithinLimits"): ZERO,
        },
        fires_at=1,
        summary="200 removals from GitHub pass the limits, and wait for a decision.",
        near_miss={series(f"{OWN}removals", state="pending"): steady(200)},
    ),
    "an undeclared key": Case(
        "UndeclaredFound",
        fault={series(f"{OWN}undeclared", **KEYS): steady(2)},
        fires_at=15,
        summary="No object declares 2 of the deployKeys that GitHubRepository watches.",
        near_miss={series(f"{OWN}undeclared", **KEYS): f"2x10 {ZERO}"},
        labels=KEYS,
    ),
    "a list that cannot be read": Case(
        "UndeclaredUnknown",
        fault={series(f"{OWN}undeclared_unread", **KEYS): steady(3)},
        fires_at=60,
        summary="3 GitHubRepository objects cannot tell which deployKeys are undeclared.",
        near_miss={series(f"{OWN}undeclared_unread", **KEYS): ZERO},
        labels=KEYS,
    ),
    "only standbys": Case(
        "NoLeader",
        fault={HEALTHY: GONE, CONVERGED: GONE},
        fires_at=5,
        summary="The GitHub operator is running, but no replica leads, so nothing is applied.",
        near_miss={HEALTHY: "1 stale", CONVERGED: GONE, SECOND_LEADER: f"_x3 {ONE}"},
    ),
    "two leaders": Case(
        "SeveralLeaders",
        fault={SECOND_LEADER: ONE},
        fires_at=5,
        summary="2 replicas of the GitHub operator are acting at once.",
        near_miss={series(f"{OWN}condition", condition="Healthy", cluster="other"): ONE},
    ),
    "GitHub is down": Case(
        "CannotWork",
        fault={check("GitHubReachable"): ZERO},
        fires_at=10,
        summary="The GitHub operator cannot apply changes, because GitHubReachable is failing.",
        near_miss={check("GitHubReachable"): ZERO, ignored("GitHubReachable"): ONE},
        labels={"check": "GitHubReachable"},
    ),
    "the quota stays short": Case(
        "IntervalStretched",
        fault={STRETCH: steady(3)},
        fires_at=60,
        summary="GitHub's quota makes drift checks 3 times as far apart as configured.",
        near_miss={STRETCH: f"3+0x50 {ONE}"},
    ),
    "a lesser check fails": Case(
        "Unhealthy",
        fault={check("CRDsCurrent"): ZERO, ignored("GitHubReachable"): ONE},
        fires_at=15,
        summary="The GitHub operator's health check CRDsCurrent is failing.",
        near_miss={check("CRDsCurrent"): ZERO, ignored("CRDsCurrent"): ONE},
        labels={"check": "CRDsCurrent"},
    ),
    "a change never arrives": Case(
        "NotConverged",
        fault={CONVERGED: ZERO},
        fires_at=60,
        summary="For an hour, some change in Kubernetes has been waiting to reach GitHub.",
        near_miss={CONVERGED: "0+0x50 1 0+0x50 1 0+0x50"},
    ),
    "little quota": Case(
        "QuotaLow",
        fault={REMAINING: steady(250)},
        fires_at=10,
        summary="5% of GitHub's core quota is left.",
        near_miss={REMAINING: steady(250), RESET: steady(120)},
        labels={"resource": "core"},
    ),
    "limit after limit": Case(
        "RateLimited",
        fault={LIMITS_MET: rising(1)},
        fires_at=46,
        summary="The GitHub operator keeps running into rate limits.",
        near_miss={LIMITS_MET: f"0+0x4 {steady(32)}"},
    ),
    "server errors": Case(
        "RequestsFailing",
        fault={requests(502): rising(60)},
        fires_at=16,
        summary="50% of requests to GitHub get a server error or no response.",
        near_miss={requests(502): rising(6), requests(404): rising(60)},
    ),
    "never a response": Case(
        "RequestsFailing",
        fault={requests(304): GONE, NO_RESPONSE: rising(5)},
        fires_at=16,
        summary="100% of requests to GitHub get a server error or no response.",
        near_miss={requests(304): ZERO},
    ),
    "a fight over a setting": Case(
        "DriftRecurring",
        fault={DRIFT: rising(1)},
        fires_at=121,
        summary="Something keeps changing what GitHubTeam objects manage in GitHub.",
        near_miss={DRIFT: ONCE, EDITS: rising(1)},
        labels={"kind": "GitHubTeam"},
    ),
    "a bug": Case(
        "InternalError",
        fault={series(PANICS, controller="githubteam"): ONCE},
        fires_at=5,
        summary="The githubteam controller met a bug.",
        near_miss={series(PANICS, controller="githubteam", job="another-operator"): ONCE},
        labels={"controller": "githubteam"},
    ),
    "a crash loop": Case(
        "Restarting",
        fault={series(STARTED): "1 1 2 2 3 3 4", BUILD: "1 1 1 1 1 1 stale"},
        fires_at=6,
        summary="A replica of the GitHub operator has restarted 3 times in 30 minutes.",
        near_miss={series(STARTED): f"1 2 {steady(3)}", series(STARTED, job="another"): rising(1)},
        labels={"instance": "leader"},
    ),
    "a starved process": Case(
        "EventLoopSlow",
        fault=lag(12),
        fires_at=16,
        summary="The GitHub operator's event loop runs over a second late.",
        near_miss=lag(1),
        labels={"instance": "leader"},
    ),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def promtool_test(folder, changes, **expectations):
    inputs = [{"series": s, "values": v} for s, v in (BASELINE | changes).items() if v is not GONE]
    test = {"interval": "1m", "input_series": inputs, **expectations}
    path = folder / "test.yaml"
    path.write_text(yaml.safe_dump({"rule_files": [str(RULE_FILE)], "tests": [test]}))
    done = subprocess.run([tool("promtool"), "test", "rules", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def nothing_has_fired(minute, matcher=""):
    expression = f'count_over_time(ALERTS{{alertstate="firing",{matcher}}}[1d])'
    return {"expr": expression, "eval_time": f"{minute}m", "exp_samples": []}


def test_every_alert_has_a_case():
    assert {PREFIX + case.alert for case in CASES.values()} == ALERTS.keys()


@each_case
def test_a_fault_fires_its_own_alert_on_time(case, tmp_path):
    name = PREFIX + case.alert
    labels = {**INSTALLATION, **ALERTS[name]["labels"], **case.labels}
    alert = {
        "exp_labels": {label: value for label, value in labels.items() if value},
        "exp_annotations": {**ALERTS[name]["annotations"], "summary": case.summary},
    }
    promtool_test(
        tmp_path,
        case.fault,
        alert_rule_test=[
            {"alertname": name, "eval_time": f"{case.fires_at}m", "exp_alerts": [alert]}
        ],
        promql_expr_test=[
            nothing_has_fired(case.fires_at - 1),
            nothing_has_fired(case.fires_at, f'alertname!="{name}"'),
        ],
    )


@each_case
def test_a_near_miss_fires_nothing(case, tmp_path):
    promtool_test(tmp_path, case.near_miss, promql_expr_test=[nothing_has_fired(MINUTES)])
