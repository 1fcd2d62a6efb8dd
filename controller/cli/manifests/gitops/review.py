"""Decides, for each delivery, whether the plan shows what it would apply."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from controller.api.admission import Fault
from controller.api.references import POLICY
from controller.cli.manifests import documents, holders
from controller.cli.manifests.documents import texts_in
from controller.cli.manifests.gitops.deliveries import Delivery, deliveries_in
from controller.cli.manifests.gitops.targets import Part, Target, Targets
from controller.cli.manifests.mistakes import WAY_ROUND, Allowance, Mistake
from controller.cli.manifests.objects import Namespaces, identity
from controller.cli.manifests.placing import Placed
from controller.cli.manifests.recognition import WAY_OUT, is_marked_unrelated, is_ours
from controller.cli.manifests.sources import Sources, real

_UNKNOWN = "so what will be applied is not known"
# Any number of deliveries, each with any number of edits, can name the same objects.
MAX_COMPARISONS = 5_000_000


@dataclass
class Review:
    # Why the plan cannot know what will be applied.
    unknown: list[Mistake] = field(default_factory=list)
    warnings: list[Mistake] = field(default_factory=list)
    namespaces: dict[Placed, Namespaces] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Found:
    manifest: Placed
    delivery: Delivery
    target: Target | None

    def mistake(self, message: str, path: documents.Path = ()) -> Mistake:
        path = path or self.delivery.field
        line, name = self.manifest.document.line_of(path), Fault(path, "").field
        return Mistake(file=self.manifest.file_name, line=line, field=name, message=message)


def review(placed: Sequence[Placed], left_out: Iterable[Path], sources: Sources) -> Review:
    """`left_out` is searched for deliveries too: no kustomization need list what applies it."""
    return _Reviewer(placed, sources).review(left_out)


class _Reviewer:
    def __init__(self, placed: Sequence[Placed], sources: Sources) -> None:
        self._placed = placed
        self._by_file: dict[Path, list[Placed]] = defaultdict(list)
        self._by_root: dict[Path, list[Placed]] = defaultdict(list)
        paths = {path for each in placed for path in (each.file, each.root)}
        reals = {path: real(path) for path in paths if path}
        for each in placed:
            if each.file and each.root:
                self._by_file[reals[each.file]].append(each)
                self._by_root[reals[each.root]].append(each)
        self._targets = Targets(sources, frozenset(self._by_file))
        self._review = Review()
        self._selecting = {key for each in placed for key in _selecting_labels(each.document)}
        # Ours, and the Secrets and ConfigMaps that they may draw on.
        self._planned: set[Placed] = set()
        # The deliveries of ours: a patch of one is as good as a patch of what it applies.
        self._carriers: list[Placed] = []
        self._carriers_by_file: dict[Path, list[Placed]] = defaultdict(list)
        self._delivery_files: set[Path] = set()
        self._comparisons = Allowance(
            MAX_COMPARISONS, "Flux's and Argo CD's objects take over the limit of {} comparisons"
        )

    def review(self, left_out: Iterable[Path]) -> Review:
        found = [*self._deliveries(left_out)]
        self._planned = _planned(self._placed) if found else set()
        self._carriers = [it.manifest for it in found if it.target and it.target.ours]
        for carrier in self._carriers:
            if carrier.file:
                self._carriers_by_file[real(carrier.file)].append(carrier)
        self._delivery_files = {real(it.manifest.file) for it in found if it.manifest.file}
        passed: list[_Found] = []
        for each in found:
            if each.target:
                self._review.unknown += self._of_target(each, each.target)
            elif not is_marked_unrelated(each.manifest.document.value):
                doubts = [*self._of_no_target(each)]
                self._review.unknown += doubts
                passed += [] if doubts or _is_expected(each.delivery) else [each]
        if passed:
            more = f", nor that of {len(passed) - 1:,} more like it" if passed[1:] else ""
            message = f"what this applies is not among the files and is not planned{more}"
            self._review.warnings.append(passed[0].mistake(message))
        return self._review

    def _deliveries(self, left_out: Iterable[Path]) -> Iterator[_Found]:
        """Those among the files, and those in the folders that they apply."""
        seen = set(self._by_file)
        searched: set[Path] = set()
        manifests = [*self._placed, *self._unread(left_out, seen)]
        for manifest in manifests:
            for delivery in deliveries_in(manifest.document):
                file, folder = manifest.file, delivery.folder
                target = self._targets.find(folder, file) if file and folder else None
                if target and target.folder not in searched:
                    searched.add(target.folder)
                    manifests += self._unread(sorted(target.files), seen)
                yield _Found(manifest, delivery, target)

    def _unread(self, files: Iterable[Path], seen: set[Path]) -> Iterator[Placed]:
        for file in files:
            if real(file) not in seen:
                seen.add(real(file))
                yield from (Placed(it, file, file) for it in self._targets.with_deliveries(file))

    def _of_target(self, found: _Found, target: Target) -> Iterator[Mistake]:
        tool = found.delivery.tool
        self._comparisons.spend(len(target.files) + sum(len(self._in(it)) for it in target.parts))
        for part in target.parts:
            if part.ours and (part.is_chart or found.delivery.is_chart):
                message = f"{tool} renders {_shown(min(part.ours))} with Helm, {_UNKNOWN}"
                yield found.mistake(f"{message}; {WAY_ROUND}")
            elif part.ours and not (self._is_planned(part) or self._is_rendered(part)):
                message = f"{tool} applies {_shown(part.root)}, which is not planned as it stands"
                yield found.mistake(f"{message}, {_UNKNOWN}; name it with -f, and with --base")
                break
        if found.delivery.is_chart:
            yield from _rendered(found) if _has_our_values(found, target) else ()
            return
        applied = [it for part in target.parts for it in self._in(part) if it in self._planned]
        carriers = [it for file in target.files for it in self._carriers_by_file.get(file, ())]
        yield from self._edits(found, applied, carriers, WAY_ROUND)
        yield from _overrides(found, target) if applied else ()
        yield from self._give_namespaces(found, applied)

    def _of_no_target(self, found: _Found) -> Iterator[Mistake]:
        """It is for another repository, or this one is laid out otherwise than in Git."""
        if found.delivery.is_chart:
            yield from (
                _rendered(found) if found.delivery.suspect or found.delivery.names_ours else ()
            )
        else:
            advice = f"{WAY_ROUND}, or if it applies none of these files, {WAY_OUT}"
            yield from self._edits(found, self._planned, self._carriers, advice)

    def _edits(
        self, found: _Found, applied: Collection[Placed], carriers: Collection[Placed], advice: str
    ) -> Iterator[Mistake]:
        self._comparisons.spend(len(found.delivery.edits) * (len(applied) + len(carriers)))
        for edit in found.delivery.edits:
            if edit.labels and edit.labels.isdisjoint(self._selecting):
                continue
            others = (each for each in carriers if each is not found.manifest)
            touched = (each for each in (*applied, *others) if edit.touches(each.document))
            if file := min((each.file_name for each in touched), default=""):
                message = f"{found.delivery.tool} may change {file} by this, {_UNKNOWN}; {advice}"
                yield found.mistake(message, edit.field)

    def _is_planned(self, part: Part) -> bool:
        if part.root in self._by_root:
            return True
        # Another kustomization may list it, and then must leave it as it is.
        return part.ours <= self._by_file.keys() and not (
            part.transforms
            or any(
                each.document.remark_on(path)
                for each in self._in(part)
                for path in (("spec",), ("metadata", "name"))
                if each in self._planned
            )
        )

    def _is_rendered(self, part: Part) -> bool:
        """Whether one file has a delivery and all that the part holds, as a build's output has."""
        outputs = [self._by_root.get(file, ()) for file in self._delivery_files - part.files]
        self._comparisons.spend(len(outputs) + sum(map(len, outputs)))
        names = self._targets.names_in(part)
        return bool(names) and any(
            names <= {identity(it.document) for it in each} for each in outputs
        )

    def _in(self, part: Part) -> list[Placed]:
        listed = (each for file in sorted(part.files) for each in self._by_file.get(file, ()))
        return self._by_root.get(part.root) or [*listed]

    def _give_namespaces(self, found: _Found, applied: list[Placed]) -> Iterator[Mistake]:
        namespaces = found.delivery.namespaces
        if not (applied and any(namespaces)):
            return
        given = {self._review.namespaces.setdefault(each, namespaces) for each in applied}
        if given != {namespaces}:
            yield found.mistake(f"these files are applied to another namespace too, {_UNKNOWN}")
        elif any("{" in each for each in namespaces):
            yield found.mistake(f"its namespace is a variable, {_UNKNOWN}; {WAY_ROUND}")


def _overrides(found: _Found, target: Target) -> Iterator[Mistake]:
    if pattern := found.delivery.overrides:
        for file in sorted(target.folder.glob(pattern)):
            message = f"{found.delivery.tool} also goes by {_shown(file)}, {_UNKNOWN}"
            yield found.mistake(f"{message}; {WAY_ROUND}")


def _rendered(found: _Found) -> Iterator[Mistake]:
    message = f"Helm is not run, and this chart may make objects of this operator, {_UNKNOWN}"
    yield found.mistake(f"{message}; {WAY_ROUND}, or if it makes none, {WAY_OUT}")


def _has_our_values(found: _Found, target: Target) -> bool:
    """Whether a chart that has none of our kinds is handed some, to print as they are."""
    marked = is_marked_unrelated(found.manifest.document.value)
    return found.delivery.names_ours and not (target.ours or marked)


def _is_expected(delivery: Delivery) -> bool:
    """Whether it plainly applies the root of a repository, which is most likely this one."""
    at_root = delivery.folder is not None and not delivery.folder.strip("./")
    return at_root and not (delivery.is_chart or delivery.namespaces.forced)


def _planned(placed: Sequence[Placed]) -> set[Placed]:
    ours = {each for each in placed if is_ours(each.document.value)}
    words = {text for each in ours for text in texts_in(each.document.at(("spec",)))}
    named = ((each, *identity(each.document)) for each in placed)
    return ours | {it for it, kind, name in named if kind in holders.SECTIONS and name in words}


def _selecting_labels(manifest: documents.Document) -> Iterator[str]:
    """The keys of the labels that a policy selects by."""
    selector = manifest.at(("spec", "selector", "labels"))
    if manifest.at(("kind",)) == POLICY and isinstance(selector, documents.Fields):
        if isinstance(exact := selector.get("matchLabels"), documents.Fields):
            yield from exact
        if isinstance(tests := selector.get("matchExpressions"), documents.Items):
            yield from (str(it.get("key")) for it in tests if isinstance(it, documents.Fields))


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
