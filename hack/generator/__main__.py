"""`hack/generate [--check]`."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from generator import attributes, chart, crds, dashboard, kustomize, reference, rules

ROOT = Path(__file__).resolve().parents[2]

# Each takes the checkout and the files generated so far, and returns its own by relative path.
Generator = Callable[[Path, Mapping[str, str]], Mapping[str, str]]

GENERATORS: tuple[Generator, ...] = (
    crds.generate,
    reference.generate,
    dashboard.generate,
    chart.generate,
    kustomize.generate,
    rules.generate,
    attributes.generate,  # last, since it lists the files of the others
)


def stale(root: Path) -> dict[Path, str | None]:
    """Each file that is not as it should be, with its right text, or `None` if it should go."""
    texts: dict[str, str] = {}
    for generate in GENERATORS:
        texts |= generate(root, texts)
    wanted: dict[Path, str | None] = {
        path: None
        for folder in attributes.OWNED
        for path in (root / folder).glob("*")
        if path.is_file()
    }
    wanted |= {root / name: text for name, text in texts.items()}
    return {
        path: text
        for path, text in wanted.items()
        if text != (path.read_text(encoding="utf-8") if path.exists() else None)
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="hack/generate", description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing; fail if stale")
    checking = parser.parse_args().check
    found = stale(ROOT)
    for path, text in found.items():
        print("stale:" if checking else "updated:", path.relative_to(ROOT))
        if checking:
            continue
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    if checking and found:
        print("Run hack/generate, and commit the result.")
    return int(checking and bool(found))


if __name__ == "__main__":
    sys.exit(main())
