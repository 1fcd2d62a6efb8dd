"""What GitHub stores of a repository's labels, autolinks, Pages site and security features."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

# Name, colour and description.
NINE_LABELS = (
    ("bug", "d73a4a", "Something isn't working"),
    ("documentation", "0075ca", "Improvements or additions to documentation"),
    ("duplicate", "cfd3d7", "This issue or pull request already exists"),
    ("enhancement", "a2eeef", "New feature or request"),
    ("good first issue", "7057ff", "Good for newcomers"),
    ("help wanted", "008672", "Extra attention is needed"),
    ("invalid", "e4e669", "This doesn't seem right"),
    ("question", "d876e3", "Further information is requested"),
    ("wontfix", "ffffff", "This will not be worked on"),
)
_label_ids = itertools.count(10**9)  # a table of their own, as in GitHub


@dataclass(eq=False, slots=True)
class Label:
    name: str
    color: str
    description: str | None
    archived: float | None = None
    id: int = field(default_factory=lambda: next(_label_ids))


def first_labels(own_set: Iterable[tuple[str, str, str]] | None) -> dict[str, Label]:
    """Those of a new repository: the organisation's own set, or else GitHub's."""
    chosen = NINE_LABELS if own_set is None else own_set
    return {each[0].lower(): Label(*each) for each in chosen}


@dataclass(eq=False)
class Autolink:
    id: int
    key_prefix: str
    url_template: str
    is_alphanumeric: bool


@dataclass(eq=False)
class Site:
    build_type: str
    branch: str
    path: str
    public: bool
    cname: str | None = None
    https_enforced: bool = True
    cname_since: float = 0
    busy_until: float = 0
