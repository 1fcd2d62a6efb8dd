"""Finds patterns that can match nothing, and lists of them that leave nothing covered.

GitHub matches a whole ref, such as `refs/heads/main`, one segment at a time: `*` stops at a slash,
and `**/` stands for any number of segments. It accepts a pattern that no ref can match.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from controller.kinds.shared.spelling import did_you_mean, near_miss
from controller.lifecycle.contrast import shown

ALL, DEFAULT_BRANCH = "~ALL", "~DEFAULT_BRANCH"
# Every include is compared with every exclude, so only this many of each are looked at.
MAX_PATTERNS = 100
MAX_LENGTH = 255

_FOLDERS = {"branch": "heads", "tag": "tags"}
_KEYWORDS = {"branch": (ALL, DEFAULT_BRANCH), "tag": (ALL,)}
_CLASS = re.compile(r"\[[^\]]+\]")
_NOT_IN_A_REF = re.compile(r"[\x00-\x20\x7f~^:]|\.\.|//|[/.]$|^$")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9._*?-]")
# What is meant for `refs/heads/` or `refs/tags/`, however it is spelt.
_PREFIX = re.compile(r"/?(refs?/)?(heads?|tags?|branch(es)?)/|refs/[^/]*/|origin/", re.IGNORECASE)

# Why a pattern matches nothing, as the end of a sentence. `None` if it may match.
Flaw = Callable[[str], str | None]


def of_refs(
    target: str, include: Sequence[str], exclude: Sequence[str], default_branch: str | None
) -> Iterator[str]:
    """Warnings about `conditions.refName`."""
    prefix = f"refs/{_FOLDERS[target]}/"
    spelt_out = {ALL: prefix + "**/*"}
    if default_branch:
        spelt_out[DEFAULT_BRANCH] = prefix + default_branch

    def takes_in(outer: str, inner: str) -> bool:
        # A default branch that is not known is some branch or other.
        widest = spelt_out[ALL] if inner == DEFAULT_BRANCH else inner
        return outer == inner or covers(spelt_out.get(outer, outer), spelt_out.get(inner, widest))

    field = "spec.conditions.refName"
    return _warnings(field, target, include, exclude, lambda it: _ref_flaw(target, it), takes_in)


def of_repositories(include: Sequence[str], exclude: Sequence[str]) -> Iterator[str]:
    """Warnings about `conditions.repositoryName`."""

    def takes_in(outer: str, inner: str) -> bool:
        return covers(_name_glob(outer), _name_glob(inner))

    field = "spec.conditions.repositoryName"
    return _warnings(field, "repository", include, exclude, _name_flaw, takes_in)


def selects(include: Sequence[str], exclude: Sequence[str], repository: str) -> bool:
    def named(patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(repository.lower(), _name_glob(each)) for each in patterns)

    return named(include) and not named(exclude)


def _warnings(
    field: str,
    noun: str,
    include: Sequence[str],
    exclude: Sequence[str],
    flaw: Flaw,
    covers: Callable[[str, str], bool],
) -> Iterator[str]:
    working: dict[str, list[str]] = {"include": [], "exclude": []}
    for side, patterns in (("include", include), ("exclude", exclude)):
        for index, pattern in enumerate(patterns[:MAX_PATTERNS]):
            if len(pattern) > MAX_LENGTH or (why := flaw(pattern)) is None:
                working[side].append(pattern)
            else:
                yield f"{field}.{side}[{index}]: {shown(pattern)} matches no {noun}{why}"
    included, excluded = working.values()
    if not included or len(include) > MAX_PATTERNS:
        return
    if all(any(covers(outer, inner) for outer in excluded) for inner in included):
        yield f"{field}: all that is included is also excluded, so the rules cover no {noun}"


def _ref_flaw(target: str, pattern: str) -> str | None:
    if pattern in _KEYWORDS[target]:
        return None
    possible = not _NOT_IN_A_REF.search(_CLASS.sub("x", pattern))
    if possible and _reaches(pattern.split("/"), ("refs", _FOLDERS[target])):
        return None
    name = _PREFIX.sub("", pattern.strip(), count=1) if _PREFIX.match(pattern.strip()) else pattern
    meant = _keyword(name, _KEYWORDS["branch"])
    if meant:
        return did_you_mean(meant) if meant in _KEYWORDS[target] else ", as there is no default one"
    if _NOT_IN_A_REF.search(_CLASS.sub("x", name)):
        return ", as Git allows no such name"
    return did_you_mean(shown(f"refs/{_FOLDERS[target]}/{name}"))


def _name_flaw(pattern: str) -> str | None:
    if pattern == ALL or not _NOT_IN_A_NAME.search(_CLASS.sub("x", pattern)):
        return None
    return did_you_mean(_keyword(pattern, (ALL,))) or (
        ", as a name has only letters, digits, '.', '_' and '-', and no owner"
    )


def _keyword(pattern: str, keywords: Sequence[str]) -> str | None:
    """The keyword that a pattern looks like. A plain lower-case word is taken for a name."""
    marked = "~" in pattern or pattern.isupper() or pattern.lower() == "default_branch"
    return near_miss(pattern, keywords) if marked else None


def _name_glob(pattern: str) -> str:
    return "*" if pattern == ALL else pattern.lower()


def _reaches(segments: Sequence[str], folders: Sequence[str]) -> bool:
    """Whether a pattern can match anything inside these folders."""
    for index, folder in enumerate(folders):
        if index + 1 >= len(segments):
            return False
        if segments[index] == "**":
            return True
        if not fnmatchcase(folder, segments[index]):
            return False
    return True


def covers(outer: str, inner: str) -> bool:
    """Whether `outer` is sure to match all that `inner` does."""
    if outer == inner:
        return True
    # A `?` or a class would take the other's `*` for one character.
    unsure = re.search(r"[?\[]", outer) and re.search(r"[*?\[]", inner)
    if unsure or max(len(outer), len(inner)) > MAX_LENGTH:
        return False
    *folders, last = outer.split("/")
    segments = _CLASS.sub("?", inner).split("/")
    end, reached = len(segments) - 1, {0}
    for folder in folders:
        if folder == "**":
            reached = set(range(min(reached, default=end + 1), end + 1))
        else:
            single = (at for at in reached if at < end and segments[at] != "**")
            reached = {at + 1 for at in single if fnmatchcase(segments[at], folder)}
    return end in reached and fnmatchcase(segments[end], last)
