"""Finds the files that a path stands for, and decodes them."""

import codecs
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from controller.cli.manifests.mistakes import OverLimit, Unusable

STANDARD_INPUT = "-"
SUFFIXES = (".yaml", ".yml", ".json")
# 10,000 objects from `kubectl get -o yaml`, with status, take about half of this.
MAX_BYTES = 64 * 2**20
MAX_FILES = 50_000

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Files:
    def __init__(self) -> None:
        self._bytes_left = MAX_BYTES
        self._seen: set[tuple[int, int]] = set()

    def under(self, path: Path) -> Iterator[Path]:
        """`path` itself, or the manifests at any depth of it. Hidden entries are passed over."""
        if not self.is_new(path):
            return
        if not path.is_dir():
            yield path
            return
        for entry in entries(path):
            yield from self.under(entry)

    def content(self, path: Path | None) -> bytes:
        """The content of a file, or for `None` of standard input."""
        if path is None:
            return self._content(sys.stdin.buffer)
        try:
            with path.open("rb") as stream:
                return self._content(stream)
        except OSError as error:
            raise Unusable(f"cannot be read: {error.strerror}") from None

    def is_new(self, path: Path) -> bool:
        """True once for each file or folder, by whatever path."""
        try:
            status = path.stat()
        except OSError:
            return True  # Reading it will say why.
        known = len(self._seen)
        self._seen.add((status.st_dev, status.st_ino))
        if len(self._seen) > MAX_FILES:
            raise OverLimit(f"the input is over the limit of {MAX_FILES:,} files and folders")
        return len(self._seen) > known

    def _content(self, stream: BinaryIO) -> bytes:
        content = stream.read(self._bytes_left + 1)
        self._bytes_left -= len(content)
        if self._bytes_left < 0:
            raise OverLimit(f"the input is over the limit of {MAX_BYTES // 2**20} MiB")
        return content


def entries(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        named = entry.suffix.lower() in SUFFIXES
        # A link that leads nowhere is reported. A device or a pipe could block for ever.
        wanted = entry.is_dir() or (named and (entry.is_file() or not entry.exists()))
        if wanted and not entry.name.startswith("."):
            yield entry


def decoded(content: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8-sig")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unusable("is not Unicode text; save it as UTF-8", line) from None
    if "\0" in text:
        raise Unusable("is not text, or is UTF-16 without a byte-order mark; save it as UTF-8")
    # Files that were joined with `cat` keep their marks.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
