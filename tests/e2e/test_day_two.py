"""The commands of docs/day-two.md, as they stand there."""

import os
import re
import subprocess
import sys

from sandbox.manager import CHECKOUT, load_manifests
from sandbox.process import LOOPBACK
from sandbox.tools import tool
from tests.support.waiting import PATIENCE, becomes

PAGE = (CHECKOUT / "docs/day-two.md").read_text()
# The page's commands would go to github.com.
PLUGIN = """#!/bin/sh
[ "$1" = approve ] || set -- "$@" --api-url={url} --github-reads-per-minute=0
exec {python} -m controller "$@"
"""


class Reader:
    """Follows the page in a folder of their own."""

    def __init__(self, world, folder, leaver):
        self.world, self.folder = world, folder
        self.page = PAGE
        for pattern, name in (
            ("example-org", world.github.login),
            (r"(?<=[:r] )leaver(?![-.\w])", leaver),
            (r"((?<=-n )|(?<=namespace: ))github", world.namespace),
        ):
            self.page = re.sub(pattern, name, self.page)
        plugin = folder / "kubectl-github"
        plugin.write_text(PLUGIN.format(url=world.github.api_url, python=sys.executable))
        plugin.chmod(0o755)
        (folder / "kubectl").symlink_to(tool("kubectl"))

    def follows(self, heading):
        section = self.page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        script = "".join(re.findall(r"^```sh\n(.*?)^```", section, re.DOTALL | re.MULTILINE))
        env = os.environ | {
            "PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}",
            "KUBECONFIG": str(self.world.cluster.kubeconfig),
            "KUBECACHEDIR": str(self.folder / "cache"),
            "GITHUB_TOKEN": self.world.github.token,
            "no_proxy": LOOPBACK,
        }
        options = {"cwd": self.folder, "env": env, "input": "y\n", "timeout": 2 * PATIENCE}
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def read(self, name):
        return (self.folder / name).read_text()


def test_the_four_jobs(worlds, tmp_path):
    world = worlds.private()
    github, leaver = world.github, world.github.member("leaver")
    intruder, bot = github.member("intruder"), github.member("ci-bot")
    team = {"name": "payments", "members": [leaver]}
    github.simulator.seed({"teams": [team]}, github.org)
    provider = world.new.provider(github, world.credential, "default", removals={"delay": "0s"})
    world.start_operator()
    world.establish(world.credential, provider)
    reader, path = Reader(world, tmp_path, leaver), f"/repos/{github.login}/checkout/collaborators"
    for text in re.findall(r"'EOF'\n(.*?)^EOF", reader.page, re.DOTALL | re.MULTILINE):
        world.applied += load_manifests(text)

    assert "create repository checkout" in reader.follows("Onboard a service")
    for login in (intruder, bot):
        github.rest("PUT", f"{path}/{login}", {"permission": "admin"})

    reader.follows("Answer an audit")
    assert f"{intruder},checkout,admin" in reader.read("admins.csv")
    assert "team payments" in reader.read("checkout.md")
    assert f"collaborators,{intruder}" in reader.read("undeclared.csv")

    assert f"Prune  {intruder}" in reader.follows("Go from Report to Remove")
    becomes(lambda: [it["login"] for it in github.rest("GET", f"{path}?affiliation=direct")], [bot])

    reader.follows("Offboard a person")
    assert f"{leaver},checkout,write" in reader.read("leaver.csv")
    assert leaver not in github.state()["members"]
