"""What the command line offers without a cluster: flags, exit codes, `plan` and `import`."""

import json
import os
import re
import subprocess
import sys
import tomllib

from controller.api.reasons import Phase, Reason
from controller.cli.main import cli
from sandbox.manager import CHECKOUT, load_manifests
from tests.release import objects
from tests.release.organisation import TOKEN
from tests.release.releases import API_URL, read, without_wording

KUSTOMIZATION = "kustomization.yaml"
MISTAKEN = {"GitHubTeam wrong": {"name": "wrong", "privacy": "hidden", "colour": "red"}}
NEVER_READY = {"GitHubOrganizationMember nobody": {"username": "nobody", "role": "member"}}


def names():
    """What users type or match on, read from the source."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    source = "".join(path.read_text() for path in (CHECKOUT / "controller").rglob("*.py"))
    return {
        "programs": set(project["scripts"]),
        "commands": {name: _flags(command) for name, command in cli.commands.items()},
        # Any text that could name one, so this shows only that a variable is still spoken of.
        "variables": set(re.findall(r'"([A-Z]+(?:_[A-Z]+)+|KUBECONFIG)"', source)),
        "phases": {each.value for each in Phase},
        "reasons": {each.value for each in Reason},
    }


def _flags(command):
    options = [each.to_info_dict() for each in command.params]
    return {
        "required": sorted(max(each["opts"], key=len) for each in options if each["required"]),
        "flags": {spelling: _flag(each) for each in options for spelling in each["opts"]},
    }


def _flag(option):
    choices = option["type"].get("choices")
    return {
        "default": option["default"],
        "takesValue": not option.get("is_flag"),
        **({"repeatable": True} if option["multiple"] else {}),
        **({"choices": set(choices)} if choices else {}),
    }


def run(folder, *arguments, **variables):
    """With none of the user's environment, so that no cluster or token of theirs is found."""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    done = subprocess.run(
        [sys.executable, "-m", "controller", *arguments],
        env={**kept, "HOME": str(folder), "PYTHONPATH": str(CHECKOUT), **variables},
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Commands:
    """Runs them in `folder`, on a release's organisation."""

    def __init__(self, release, github, folder):
        self._release = release
        self._github = github
        self._folder = folder
        # The kinds of request that `imported` has made of GitHub.
        self.import_routes = set()

    def exit_codes(self):
        """Of the outcomes that `plans` and `imported` do not reach."""
        outcomes = {
            "--version": run(self._folder, "--version"),
            "run, unknown flag": run(self._folder, "run", "--no-such-flag"),
            "run, bad value": run(self._folder, "run", "--drift-detection-interval=1s"),
            "status, no cluster": run(self._folder, "status"),
            "plan, unknown flag": self._run("plan", "--no-such-flag"),
            "import, no credential": self._run("import", "--out=unused", variables={}),
        }
        return {name: done.returncode for name, done in outcomes.items()}

    def plans(self):
        stored = objects.stored(self._release, self._github.simulator.url)
        before = [each for each in stored if each["kind"] != objects.OPERATOR_STATUS["kind"]]
        providers = [each for each in before if each["kind"] == objects.PROVIDER]
        after = _changed(before, objects.manifests(read(self._release, "changes")))
        base = ("--base", self._saved("base", before))
        return {
            "changes": self._plan("-f", self._saved("changed", after), *base),
            "removals": self._plan("-f", self._saved("removed", providers), *base),
            "mistakes": self._plan("-f", self._saved("mistaken", objects.manifests(MISTAKEN))),
            "neverReady": self._plan("-f", self._saved("nobody", objects.manifests(NEVER_READY))),
        }

    def imported(self):
        """What plain `import` prints and lists, what a plan of it says, and the other files."""
        since = self._github.simulator.cursor()
        done = self._run("import", "--out=imported", variables={"GH_TOKEN": TOKEN})
        assert done.returncode == 0, done.stderr
        self.import_routes = self._github.routes(since)
        files = files_in(self._folder / "imported")
        [kustomization] = load_manifests(files.pop(KUSTOMIZATION))
        [provider] = load_manifests(re.search(r"<<'EOF'\n(.*?)^EOF", done.stdout, re.S | re.M)[1])
        plan = self._run(
            "plan", "--filename=imported", variables={"GITHUB_TOKEN": TOKEN, "FORCE_COLOR": "1"}
        )
        return {
            "kustomization": kustomization | {"resources": set(kustomization["resources"])},
            "advisedProvider": objects.readdressed(provider, self._github.simulator.url, API_URL),
            "plan": {"exit": plan.returncode, "coloured": "\x1b[" in plan.stdout},
        }, files

    def _plan(self, *arguments):
        done = self._run("plan", *arguments, "-o", "json")
        report = without_wording(
            json.loads(done.stdout), ("subject", "unknowns", "notes", "message")
        )
        by_name = {f"{each['kind']} {each['name']}": each for each in report["objects"]}
        for each in by_name.values():
            each["error"] = each["error"] and re.match(r"\w+", each["error"])[0]  # the reason
        return {"exit": done.returncode, "json": report | {"objects": by_name}}

    def _saved(self, name, manifests):
        (self._folder / f"{name}.json").write_text("\n".join(map(json.dumps, manifests)))
        return f"{name}.json"

    def _run(self, command, *arguments, variables=None):
        where = (f"--api-url={self._github.simulator.url}", f"--org={self._github.org.login}")
        variables = {"GITHUB_TOKEN": TOKEN} if variables is None else variables
        unpaced = "--github-reads-per-minute=0"
        return run(self._folder, command, *where, unpaced, *arguments, **variables)


def files_in(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _changed(stored, changes):
    """A change makes a new object, or replaces the fields of the spec that it names."""
    result = {objects.label(each): each for each in stored}
    for change in changes:
        old = result.get(objects.label(change), change)
        result[objects.label(change)] = old | {"spec": old["spec"] | change["spec"]}
    return list(result.values())
