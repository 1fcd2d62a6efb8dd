"""Runs `plan` as a person would, on a simulated organisation, and checks that it never writes."""

import itertools
import json
import os
from dataclasses import dataclass

from sandbox.kube import reference
from sandbox.process import LOOPBACK
from tests.support.command import run_command
from tests.support.manifests import Manifests

COMMAND = ("plan", "--github-reads-per-minute=0")
_INHERITED = ("GITHUB_TOKEN", "GH_TOKEN", "NO_COLOR", "FORCE_COLOR")

new = Manifests("default", "default")


def variable(target, name="REGION", **spec):
    """One with `value` or `valueFrom` as given."""
    made = new.variable(target, new.source("unused"), name)
    del made["spec"]["valueFrom"]
    return made | {"spec": made["spec"] | spec}


def config_map(name, namespace="default", **data):
    return {**reference("v1", "ConfigMap", name, namespace), "data": data}


def edited(manifest, **spec):
    return manifest | {"spec": manifest["spec"] | spec}


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return kept | {"no_proxy": LOOPBACK, "NO_PROXY": LOOPBACK} | variables


@dataclass
class Result:
    status: int
    out: str
    err: str
    requests: list

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def objects(self):
        return {each["name"]: each for each in self.json["objects"]}

    def changes(self, modes=("managed", "removed")):
        """{"update team a": {field: (old, new), or "hidden" or "unknown"}}"""
        return {
            f"{change['action']} {change['subject']}": {
                it["field"]: (it["old"], it["new"]) if "new" in it else min(it.keys() - {"field"})
                for it in change["fields"]
            }
            for each in self.json["objects"]
            for change in each["changes"]
            if each["mode"] in modes
        }


class Plan:
    def __init__(self, github, folder):
        self.github = github
        self._files = (folder / f"manifests-{n}.json" for n in itertools.count())

    def __call__(self, manifests, *flags, base=None, output="json", **options):
        flags += () if base is None else ("--base", self.saved(base))
        flags += ("--org", self.github.login, "-o", output)
        return self.run("-f", self.saved(manifests), *flags, **options)

    def saved(self, manifests):
        path = next(self._files)
        path.write_text("\n".join(json.dumps(each) for each in manifests))
        return path

    def run(self, *flags, program=None, stdin="", env=None):
        traffic = self.github.traffic()
        done = run_command(
            [*COMMAND, "--api-url", self.github.api_url, *flags],
            environment(**({"GITHUB_TOKEN": self.github.token} if env is None else env)),
            stdin,
            program,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert self.github.token not in done.stdout + done.stderr
        assert traffic.writes() == []
        return Result(done.returncode, done.stdout, done.stderr, traffic.requests())
