"""The command: check what was asked, read everything, and only then write and report."""

import asyncio
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import click

from controller.api.base import GROUP
from controller.api.model import VERSION, AnyModel
from controller.api.references import PROVIDER, REPOSITORY
from controller.cli import github_access
from controller.cli.importing import files
from controller.cli.yaml_out import documents
from controller.kinds import KINDS
from controller.lifecycle.discovery import Why
from controller.offline.importing import compacting
from controller.offline.importing.findings import Findings, Request
from controller.offline.importing.survey import Survey
from controller.offline.importing.unmanaged import NOT_LOOKED_AT

MODELS = tuple(kind.model for kind in KINDS)
_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAMESPACE = re.compile(rf"(?=.{{1,63}}$){_LABEL}")
_OBJECT_NAME = re.compile(rf"(?=.{{1,253}}$){_LABEL}(\.{_LABEL})*")
_OPERATOR_NAMESPACE = "github-platform-operator-system"
_PARTIAL = "GitHub may have more than is in {}: import could not read or express it all."


def run(
    options: github_access.Options,
    *,
    org: str,
    out: Path,
    everything: bool,
    kinds: tuple[str, ...],
    repositories: tuple[str, ...],
    observe: bool,
    pin_ids: bool,
    compact: bool,
    force: bool,
    namespace: str | None,
    provider: str,
) -> int:
    github_access.check_organization(org)
    if namespace is not None and not _NAMESPACE.fullmatch(namespace):
        raise click.ClickException(f"--namespace: {namespace!r} is not a valid namespace")
    if not _OBJECT_NAME.fullmatch(provider):
        raise click.ClickException(f"--provider: {provider!r} is not a valid object name")
    if everything and kinds:
        raise click.ClickException("pass --all or --kind, not both")
    plain = not (everything or kinds)
    models = _models(kinds) if kinds else (each for each in MODELS if each.core or everything)
    request = Request(
        kinds=frozenset(each.kind for each in models),
        mentioned=frozenset(
            it.model.kind for it in KINDS if plain and not it.model.core and it.discover.writes
        ),
        everything=not plain,
        lists_the_rest=everything,
        globs=repositories,
        observe=observe,
        pin_ids=pin_ids,
        compact=compact,
        namespace=namespace,
        provider=provider,
    )
    written = request.kinds | (compacting.holders(KINDS, request.kinds) if compact else set())
    layout = files.Layout.of([it for it in KINDS if it.model.core or it.model.kind in written])
    files.check(out, layout, force=force)
    if (kinds or repositories) and files.present(out, layout):
        raise click.ClickException(
            f"{out} holds an earlier import, which a filtered one would cut down; choose another "
            "folder"
        )
    found = asyncio.run(_read(options, org, request))
    lists = compacting.compact(KINDS, found) if compact else compacting.Compacted()
    content = {path: each.manifests for path, each in found.items() if each.manifests}
    _print(_skipped(found.values()))
    if not content:
        raise click.ClickException("found nothing to import, and wrote no file")
    warnings = {path: _PARTIAL.format(_listed(names)) for path, names in lists.partial.items()}
    files.write(out, layout, content, warnings, force=force)
    _print(_written(out, layout, found))
    _print(_about_lists(lists))
    if request.mentioned:
        _print(_left_to_all(request))
    if everything:
        _print(["", NOT_LOOKED_AT])
    folder = next(kind.discover.path for kind in KINDS if kind.model.kind == REPOSITORY)
    if repositories and not any(path.startswith(folder) for path in found):
        _print(["", f"No repository matches {' or '.join(repositories)}."])
    click.echo(_provider_advice(options, org, request), nl=False)
    return 0


async def _read(options: github_access.Options, org: str, request: Request) -> dict[str, Findings]:
    async with github_access.access(options) as access:
        return await Survey(KINDS, access, org, request).read()


def _models(kinds: Iterable[str]) -> Iterator[AnyModel]:
    """Finds kinds by any name that kubectl knows, with or without `GitHub` in front."""
    known = {
        name.lower().removeprefix("github"): model
        for model in MODELS
        for name in (model.kind, model.plural, model.short_name)
    }
    for name in (name.strip() for listed in kinds for name in listed.split(",")):
        if (model := known.get(name.lower().removeprefix("github"))) is None:
            choices = ", ".join(each.kind.removeprefix("GitHub") for each in MODELS)
            raise click.ClickException(f"--kind: {name!r} is not one of {choices}")
        yield model


def _left_to_all(request: Request) -> Iterator[str]:
    yield ""
    yield "To write these as well, pass --all:"
    yield from (f"  {name}" for name in sorted(request.mentioned))
    for each in (kind.discover for kind in KINDS if kind.discover.extras):
        yield f"  {_listed([extra.noun for extra in each.extras])} of {each.noun}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        # Names come from GitHub, and must not steer the terminal.
        click.echo("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))


def _skipped(found: Iterable[Findings]) -> Iterator[str]:
    skipped = {entry for each in found for entry in each.skipped}
    for why in Why:
        if things := sorted(what for reason, what in skipped if reason is why):
            yield f"Skipped: {why.value}"
            yield from (f"  {what}" for what in things)
            yield ""


def _written(out: Path, layout: files.Layout, found: Mapping[str, Findings]) -> Iterator[str]:
    counts = Counter(manifest["kind"] for each in found.values() for manifest in each.manifests)
    yield f"Wrote {counts.total()} object{'' if counts.total() == 1 else 's'} to {out}"
    yield from (f"{counts[each.kind]:7} {each.kind}" for each in MODELS if counts[each.kind])
    if stand_ins := sum(len(each.stand_ins) for each in found.values()):
        yield ""
        yield f"Parents of a kind that was not asked for: {stand_ins}. They have only a name and"
        yield "are marked Observe. Drop any that you already declare elsewhere."
    current = {files.KUSTOMIZATION, *(path for path, each in found.items() if each.manifests)}
    if stale := [path for path in files.present(out, layout) if path not in current]:
        yield ""
        yield f"Left in place, and not in {files.KUSTOMIZATION}:"
        yield from (f"  {path}" for path in stale)


def _about_lists(lists: compacting.Compacted) -> Iterator[str]:
    if lists.entries.total():
        yield ""
        yield "Their lists stand for"
        yield from (f"{count:7} {it.kind}" for it in MODELS if (count := lists.entries[it.kind]))
    if lists.bare:
        yield ""
        yield f"Objects that are there only for their lists: {lists.bare}. They manage no setting."
        yield "Where you already declare the same thing, move the lists to your object."
    if lists.partial:
        yield ""
        yield "These lists may lack some of what GitHub has; see what was skipped:"
        yield from (f"  {path}: {_listed(names)}" for path, names in sorted(lists.partial.items()))


def _provider_advice(options: github_access.Options, org: str, request: Request) -> str:
    key = {"namespace": _OPERATOR_NAMESPACE, "name": "github-credentials"}
    credentials: dict[str, object] = {"secretRef": {**key, "key": "token"}}
    source = '--from-literal=token="$GITHUB_TOKEN"'
    if options.app_id:
        app = {"appID": options.app_id, "installationID": options.installation_id}
        credentials = {"githubApp": {**app, "privateKeySecretRef": {**key, "key": "private-key"}}}
        source = f"--from-file=private-key={shlex.quote(str(options.private_key))}"
    spec: dict[str, object] = {"organization": org}
    if options.api_url:
        spec["apiURL"] = options.api_url
    if not request.observe:
        # Pasted as it is, this must not be what switches writing on.
        spec["managementPolicy"] = "Observe"
    spec["credentials"] = credentials
    spec["removals"] = {}
    if options.ca_bundle:
        spec["caBundleRef"] = {**key, "key": "ca.crt"}
        source += f" --from-file=ca.crt={shlex.quote(str(options.ca_bundle))}"
    provider = {
        "apiVersion": f"{GROUP}/{VERSION}",
        "kind": PROVIDER,
        "metadata": {"name": request.provider},
        "spec": spec,
    }
    return (
        "\nThe objects need a provider, which is not among the files. To start by observing:\n\n"
        f"kubectl -n {_OPERATOR_NAMESPACE} create secret generic {key['name']} \\\n  {source}\n"
        f"kubectl apply -f - <<'EOF'\n{documents([provider])}EOF\n"
    )
