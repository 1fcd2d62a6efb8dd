"""Fetching GitHub's descriptions of its API, with a stand-in for npm that needs no network."""

import hashlib
import os
import shlex
import tarfile
from dataclasses import replace

import pytest

from sandbox.github.handle import Simulator
from sandbox.process import ProcessError
from sandbox.tools import CACHE_VARIABLE, Description, ToolUnavailable, description, tool

CONTENT = b"type Query"
WANTED = Description("@scope/schema@1.0.0", "api/schema", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    """What `npm pack` delivers into an empty cache. Once it is deleted, npm fails."""
    packed, member, npm = tmp_path / "schema.tgz", tmp_path / "member", tmp_path / "npm"
    member.write_bytes(CONTENT)
    with tarfile.open(packed, "w:gz") as members:
        members.add(member, f"package/{WANTED.member}")
    npm.write_text(f'#!/bin/sh\necho 11.0; [ "$1" != pack ] || cp {shlex.quote(str(packed))} .\n')
    npm.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    tool.cache_clear()
    assert tool("npm") == npm
    yield packed
    tool.cache_clear()


def test_a_description_is_fetched_once(archive):
    path = description(WANTED)
    archive.unlink()

    assert description(WANTED) == path
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"sha256": "0" * 64}, f"has the SHA-256 {WANTED.sha256}, not 0000"),
        ({"member": "absent"}, "schema.tgz has no package/absent"),
    ],
)
def test_anything_but_the_pinned_file_is_refused_every_time(change, complaint):
    for _ in range(2):
        with pytest.raises(ToolUnavailable, match=complaint):
            description(replace(WANTED, **change))


@pytest.mark.parametrize(("validate", "package"), [(True, "openapi"), (False, "graphql-schema")])
def test_the_simulator_does_not_start_without_them(archive, validate, package):
    archive.unlink()

    with pytest.raises(ProcessError, match=f"cannot fetch @octokit/{package}@"):
        Simulator(validate=validate).__enter__()
