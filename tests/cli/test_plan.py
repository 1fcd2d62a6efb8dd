"""The command itself: credentials, where requests go, waits, exit statuses and safe output."""

import os
import re
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from sandbox.github.effects import RateLimit, Respond
from sandbox.manager import CHECKOUT
from sandbox.tools import tool
from tests.support.command import PROGRAM, run_command
from tests.support.planning import COMMAND, environment, new, variable

TEAM = new.team()
HOSTILE = "\x1b[2J\x9b\u202e\n```\n# <img src=x> @user-1 [red]\r::error::"


def provider(github, **spec):
    return new.provider(github, new.source("credential"), **spec)


def test_the_organisation_and_the_access_rules_come_from_a_provider(github, plan):
    rules = [{"namespaces": ["default"], "kinds": ["GitHubTeam"]}]
    path = plan.saved([provider(github, access=rules), TEAM, new.repository()])
    result = plan.run("-f", path, "-o", "json", env={"GH_TOKEN": github.token})
    assert [*result.changes()] == ["create team platform"]
    assert result.objects["api"]["error"].startswith("AccessDenied")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a network namespace")
def test_a_manifest_cannot_choose_where_the_token_goes(github, plan):
    # Without --api-url the address is GitHub's own, so this runs where no route leads anywhere.
    offline = ("unshare", "--map-root-user", "--net", *PROGRAM)
    path = plan.saved([provider(github), TEAM])
    done = run_command([*COMMAND, "-f", path], environment(GITHUB_TOKEN="unused"), program=offline)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r"spec\.apiURL: .* pass --api-url", done.stderr)


def test_requests_go_to_the_flags_address_and_not_to_the_manifests(github, plan):
    result = plan([provider(github, apiURL=f"{github.api_url}/elsewhere"), TEAM])
    assert result.status == 2
    assert [each["field"] for each in result.json["warnings"]] == ["spec.apiURL"]
    assert not [request for request in result.requests if "elsewhere" in request]


def test_an_app_can_plan(github, plan, tmp_path):
    app = github.simulator.create_app(github.org)
    (tmp_path / "key.pem").write_text(app.private_key)
    flags = (f"--app-id={app.id}", f"--installation-id={app.installation_id}")
    result = plan([TEAM], *flags, "--private-key", tmp_path / "key.pem", env={})
    assert (result.status, [*result.changes()]) == (2, ["create team platform"])


def test_enterprise_server_is_read_in_bulk_at_its_own_addresses(github, plan):
    names = ["a", "b", "c"]
    github.simulator.seed({"repositories": names}, github.org)
    github.api_url = github.simulator.enterprise_url
    result = plan([new.repository(name) for name in names])
    assert result.status == 0
    assert not [request for request in result.requests if "/repos/" in request]


def test_one_of_several_providers_that_org_stands_in_for_is_pointed_out(plan):
    result = plan([TEAM, new.team("other", providerConfigRef="defualt")])
    assert any("defualt" in each["message"] for each in result.json["warnings"])


def test_a_quota_reset_is_waited_out_with_a_countdown(github, plan):
    fault = github.inject(RateLimit("primary", seconds=3), path="/teams$")
    result = plan([TEAM])
    assert (result.status, [*result.changes()], fault.hits()) == (2, ["create team platform"], 1)
    assert re.search(r"rate limit is reached; going on in \d+:\d\d", result.err)


@pytest.mark.parametrize(
    ("flags", "env", "expected"),
    [
        (["--no-such-flag"], None, "No such option"),
        ([], None, "GitHubProviderConfig default is not among the files; add it, or pass --org"),
        (["--org=a", "--base=absent"], None, "absent: cannot be read"),
        (["--org=a"], {}, "no credential"),
        (["--org=a"], {"GITHUB_TOKEN": "wrong"}, "credential"),
        (["--org=no-such-org"], None, "does not show the organisation"),
    ],
    ids=["usage", "no provider", "no base", "no token", "bad token", "no organisation"],
)
def test_a_failure_exits_1_and_names_its_cause(plan, flags, env, expected):
    result = plan.run("-f", plan.saved([TEAM]), *flags, env=env)
    assert (result.status, result.out) == (1, "")
    assert expected in result.err


def test_empty_input_is_not_mistaken_for_no_change(plan):
    result = plan.run("-f", "-", "--org=a")
    assert result.status == 1
    assert "hold no object" in result.err


def test_an_outage_gives_no_partial_plan(github, plan):
    github.inject(Respond(500), path="/repos/", times=None)
    result = plan([TEAM, new.repository()])
    assert (result.status, result.json["objects"], len(result.json["errors"])) == (1, [], 1)


def test_hostile_text_stays_text_on_a_terminal_and_in_markdown(github, plan):
    manifests = [new.team("a" + HOSTILE, meta="a", description=HOSTILE)]
    env = {"GITHUB_TOKEN": github.token, "FORCE_COLOR": "1"}
    coloured = plan(manifests, output="text", env=env).out
    assert "\x1b[32m+ create team a\\u001b[2J" in coloured
    lines = re.sub(r"\x1b\[\d+m", "", coloured).split("\n")
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in lines)

    html = MarkdownIt().render(plan(manifests, base=[], output="markdown").out)
    assert re.findall(r"<(\w+)", html) == ["h3", "p", "strong", "pre", "code"]
    assert "@user-1" not in re.sub(r"<pre>.*?</pre>", "", html, flags=re.DOTALL)


def test_markdown_fits_in_a_comment_and_says_what_is_left_out(plan):
    many = [variable(new.organization(), f"V{n}", value=f"{n}" + "é" * 400) for n in range(100)]
    result = plan(many, output="markdown")
    assert len(result.out.encode()) < 65_536
    assert result.out.startswith("### Plan: 100 to create")
    assert "more lines do not fit" in result.out


def test_it_runs_as_a_kubectl_plugin(github, plan):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"GITHUB_TOKEN": github.token, "PATH": path, "PYTHONPATH": str(CHECKOUT)}
    result = plan([TEAM], program=(tool("kubectl"), "github"), env=env)
    assert (result.status, [*result.changes()]) == (2, ["create team platform"])
