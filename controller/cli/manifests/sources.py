"""Holds each file's bytes and documents, so that all who look at a file see the same."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from controller.cli.manifests.documents import Document, Parser
from controller.cli.manifests.files import Files, decoded
from controller.cli.manifests.mistakes import Allowance, Mistake, OverLimit, Unusable

STANDARD_INPUT_NAME = "standard input"
# What kustomizations may add by using a file more than once: about 100,000 objects.
MAX_REPEATED_VALUES = 2_000_000


@dataclass(frozen=True, slots=True)
class Parsed:
    file: str
    documents: list[Document] = field(default_factory=list)
    # Single documents that are broken.
    mistakes: list[Mistake] = field(default_factory=list)
    # Why the rest of the file could not be read.
    unread: list[Mistake] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(each.size for each in self.documents) + len(self.mistakes)


def real(path: Path) -> Path:
    """The one name that a file has, whatever links lead to it."""
    return Path(os.path.realpath(path))


class Sources:
    """A path of `None` is standard input. Every method may raise `OverLimit`."""

    def __init__(self) -> None:
        # The file that a limit was reached in.
        self.reading = ""
        self.repeats = Allowance(
            MAX_REPEATED_VALUES, "kustomizations repeat over the limit of {} values"
        )
        self._files = Files()
        self._parser = Parser()
        self._contents: dict[Path | None, bytes] = {}
        self._parsed: dict[Path | None, Parsed] = {}
        self._used: set[Path] = set()

    def content(self, path: Path | None) -> bytes:
        """Raises `Unusable`."""
        self.reading, key = str(path or STANDARD_INPUT_NAME), path and real(path)
        if key not in self._contents:
            self._contents[key] = self._files.content(path)
        return self._contents[key]

    def text(self, path: Path) -> str:
        """For searching. Empty if the file cannot be read as text."""
        try:
            return decoded(self.content(path))
        except OverLimit:
            raise
        except Unusable:
            return ""

    def parsed(self, path: Path | None) -> Parsed:
        key = path and real(path)
        if key not in self._parsed:
            file = str(path or STANDARD_INPUT_NAME)
            try:
                self._parsed[key] = self.parse(decoded(self.content(path)), file)
            except OverLimit:
                raise
            except Unusable as fault:
                self._parsed[key] = Parsed(file, unread=[fault.within(file)])
        return self._parsed[key]

    def used(self, path: Path) -> Parsed:
        """As `parsed`, for a kustomization that applies the file. Each further use is counted."""
        parsed, key = self.parsed(path), real(path)
        if key in self._used:
            self.reading = parsed.file
            self.repeats.spend(parsed.size)
        self._used.add(key)
        return parsed

    def parse(self, text: str, file: str) -> Parsed:
        self.reading, parsed = file, Parsed(file)
        for each in self._parser.documents(text):
            if isinstance(each, Unusable):
                parsed.mistakes.append(each.within(file))
            else:
                parsed.documents.append(each)
        return parsed
