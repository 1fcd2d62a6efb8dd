"""Has Kustomize build a checked copy of a kustomization, in a temporary folder."""

import tempfile
from dataclasses import replace
from pathlib import Path

from controller.cli.manifests.files import decoded
from controller.cli.manifests.kustomize import growth, program
from controller.cli.manifests.kustomize.complaints import complaint
from controller.cli.manifests.kustomize.kustomization import Kustomization
from controller.cli.manifests.kustomize.loader import as_yaml
from controller.cli.manifests.mistakes import Mistake, OverLimit, Place, Unusable
from controller.cli.manifests.sources import Parsed, Sources, real

_MISSING = (
    "only Kustomize knows what this applies, and neither kustomize nor kubectl is on PATH; "
    "install one"
)


class Builder:
    def __init__(self, sources: Sources, limits: program.Limits) -> None:
        self._sources = sources
        self._runner = program.Runner(limits)

    def build(self, root: Kustomization, cause: Place) -> Parsed:
        """`cause` is the field that calls for a build. `root` must be free of faults."""
        file = str(root.file)
        command = program.find()
        if command is None:
            return Parsed(file, unread=[cause.mistake(_MISSING)])
        # This holds the files to our limits on aliases and depth before Kustomize sees them.
        listed = root.manifest_files
        broken = [it for each in map(self._sources.parsed, listed) for it in each.mistakes]
        try:
            growth.check(root, self._sources)
            built = self._sources.parse(self._output(command, root), file)
        except OverLimit:
            raise
        except Unusable as fault:
            return Parsed(file, unread=[fault.within(file), *broken])
        except OSError as error:
            message = f"cannot be built with {command[0]}: {error.strerror}"
            return Parsed(file, unread=[Mistake(file=file, message=message)])
        # Their lines are those of the output, which the user does not have.
        unread = [replace(each, line=0) for each in built.mistakes]
        return Parsed(file, built.documents, unread=unread)

    def _output(self, command: list[str], root: Kustomization) -> str:
        with tempfile.TemporaryDirectory(prefix="plan-") as name:
            scratch = real(Path(name))
            self._copy(root, scratch)
            outcome = self._runner.run(
                [*command, str(_copy_of(root.file.parent, scratch))], scratch
            )
        if not outcome.succeeded:
            said = outcome.errors.decode(errors="replace").replace(str(scratch), "")
            raise Unusable(f"Kustomize failed: {complaint(said, root, self._sources)}")
        return decoded(outcome.output)

    def _copy(self, root: Kustomization, scratch: Path) -> None:
        files = (file for each in root.tree for file in each.files)
        contents = {_copy_of(file, scratch): self._sources.content(file) for file in files}
        # Last, so that no unchecked text is left under a kustomization's name.
        for each in root.tree:
            fields = each.checked
            if each is root:
                fields = fields | {"buildMetadata": ["originAnnotations"]}
            contents[_copy_of(each.file.parent, scratch) / each.file.name] = as_yaml(
                fields
            ).encode()
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _copy_of(path: Path, scratch: Path) -> Path:
    return scratch.joinpath(*real(path).parts[1:])
