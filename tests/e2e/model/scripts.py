"""Scripts: what happens to one organisation, as data that Hypothesis draws and JSON can hold."""

from typing import Literal

import hypothesis
import msgspec
from hypothesis import strategies as st

from sandbox.github import effects
from tests.e2e.model import things

DECLARABLE = {t.slot: t for t in (*things.PARENTS, *things.LEAVES)}
OTHER_TARGETS = {t.slot: t for t in map(things.other_target, things.LEAVES) if t}
# No object ever declares these. People make them next to the things that objects do declare.
NEIGHBOURS = {
    t.slot: t
    for t in (
        things.Repository("other"),
        things.Team("other"),
        things.Environment("other"),
        things.Member("other-joiner"),
        things.TeamMembership("other-teammate"),
        things.TeamAccess("other"),
        things.Collaborator("other-helper"),
        things.Ruleset("other"),
        *things.values_called("other"),
    )
}
FAULTS = {
    "500": effects.Respond(500),
    "502 after applying": effects.Respond(502, applied=True),
    "hang": effects.Hang(),
    "hang after applying": effects.Hang(applied=True),
    "dropped": effects.Drop(),
    "dropped after applying": effects.Drop(applied=True),
    "truncated": effects.Truncate(),
    "broken JSON": effects.Truncate(clean=True),
    "a proxy's page": effects.NotJson(),
    "huge HTML": effects.HugeHtml(),
    "primary limit": effects.RateLimit("primary"),
    "secondary limit": effects.RateLimit("secondary", status=429),
}


class _Step(msgspec.Struct, frozen=True, tag=True, tag_field="do"):
    pass


class Apply(_Step, frozen=True):
    """Create the object, or edit it."""

    thing: str
    value: int
    orphan: bool


class Delete(_Step, frozen=True):
    thing: str


class Burst(_Step, frozen=True):
    """Delete several objects at once."""

    things: list[str]


class Retarget(_Step, frozen=True):
    """Point the membership, secret or variable at its other target."""

    thing: str


class RenameObject(_Step, frozen=True):
    """Replace the object with one of another name, and make those inside it follow."""

    thing: str
    new_first: bool
    # The operator gets a chance to answer between the two halves.
    pause: bool


class Move(_Step, frozen=True):
    """Replace every object with one in another namespace."""

    new_first: bool
    pause: bool


class Decide(_Step, frozen=True):
    """Annotate the provider: with the digest it shows, an earlier one, or one that was used."""

    approve: bool
    digest: Literal["fresh", "stale", "used"]


class Suspend(_Step, frozen=True):
    """Suspend the object or the provider, or resume it if it is suspended."""

    thing: str


class Change(_Step, frozen=True):
    """A person creates or changes the thing in GitHub."""

    thing: str
    value: int


class Remove(_Step, frozen=True):
    """A person removes the thing in GitHub."""

    thing: str


class Rename(_Step, frozen=True):
    """A person renames the repository or the team in GitHub."""

    thing: str


class ChangeLogin(_Step, frozen=True):
    """The user takes another login, and a stranger registers the old one."""

    thing: str


class Decorate(_Step, frozen=True):
    """A person gives the repository a setting that its spec does not mention."""


class Fault(_Step, frozen=True):
    effect: str
    on: Literal["reads", "writes"]
    times: int


class RevokeTokens(_Step, frozen=True):
    """An App's tokens end early."""


class Wait(_Step, frozen=True):
    """Give the operator a chance to answer. Without one, the next step races it."""


InKubernetes = Apply | Delete | Burst | Retarget | RenameObject | Move | Decide | Suspend
InGitHub = Change | Remove | Rename | ChangeLogin | Decorate | Fault | RevokeTokens
Step = InKubernetes | InGitHub | Wait


class Limits(msgspec.Struct, frozen=True):
    removals: int
    repositories: int


class Restore(msgspec.Struct, frozen=True):
    """While the operator is down, each object is made again from its manifest, without status."""

    before_act: int
    with_provider: bool


class Script(msgspec.Struct, frozen=True):
    app: bool
    lag: bool
    # The operator is killed at the end of each act but the last, and the next starts without it.
    acts: list[list[Step]]
    limits: Limits | None = None
    restore: Restore | None = None
    # Manifests give each user's ID.
    pinned: bool = False

    def __str__(self):
        return msgspec.json.encode(self).decode()


PROVIDER = "provider"
_values = st.sampled_from(range(3))
_mostly = st.sampled_from([True, True, False])
_limits = st.builds(Limits, st.sampled_from([1, 1, 2, 2, 0]), st.sampled_from([1, 0]))
_decisions = st.builds(Decide, _mostly, st.sampled_from(["fresh", "fresh", "stale", "used"]))


def _steps(cast, limited):
    """Steps keep to a few things, so that they meet."""
    thing = st.sampled_from(cast)
    movable = [name for name in cast if name in OTHER_TARGETS]
    people = [name for name in cast if isinstance(DECLARABLE[name], things.PEOPLE)]
    # Limits are about what destroys, so scripts that have them need more of that.
    orphan = st.sampled_from([False] * 4 + [True]) if limited else st.booleans()
    fault = st.builds(
        Fault,
        st.sampled_from(list(FAULTS)),
        st.sampled_from(["writes", "writes", "reads"]),
        st.sampled_from([1, 2, 3]),
    )
    burst = st.builds(Burst, st.lists(thing, min_size=3, unique=True))
    weighted = [
        *[st.builds(Apply, thing, _values, orphan)] * 8,
        *[st.builds(Delete, thing)] * 3,
        *[fault] * 3,
        *[st.just(Wait())] * 3,
        *[st.builds(Change, thing, _values)] * 2,
        *[st.builds(Remove, thing)] * 2,
        *[st.builds(Retarget, st.sampled_from(movable or cast))] * 3 * bool(movable),
        *[st.builds(ChangeLogin, st.sampled_from(people or cast))] * 2 * bool(people),
        *[st.builds(RenameObject, thing, st.booleans(), st.booleans())] * 2,
        *[_decisions] * 3 * limited,
        # A move makes every object again, and so is by far the dearest step.
        st.builds(Move, st.booleans(), st.booleans()) | burst,
        burst,
        st.builds(Change, st.sampled_from(list(NEIGHBOURS)), _values),
        st.builds(Suspend, st.sampled_from([*cast, PROVIDER])),
        st.builds(Rename, st.sampled_from(list(DECLARABLE)[:2])) | st.just(RevokeTokens()),
    ]
    return st.sampled_from(weighted).flatmap(lambda step: step), orphan


@st.composite
def scripts(draw, acts, steps):
    names = list(DECLARABLE)
    cast = draw(st.permutations(names))[:5]
    limits = draw(_limits) if draw(_mostly) else None
    step, orphan = _steps(cast, limits is not None)
    act = st.lists(step, min_size=steps, max_size=steps)
    parents = [name for name in names[: len(things.PARENTS)] if name not in cast]
    opening = [Apply(name, draw(_values), draw(orphan)) for name in (*cast, *parents)]
    neighbours = [Change(name, 0) for name in NEIGHBOURS]
    first = [*draw(act)[:3], *opening, Wait(), *neighbours, Decorate(), *draw(act)]
    restore = st.builds(Restore, st.sampled_from(range(1, acts)), st.booleans())
    return Script(
        app=not draw(_mostly),
        lag=draw(st.booleans()),
        acts=[first, *(draw(act) for _ in range(acts - 1))],
        limits=limits,
        restore=None if draw(_mostly) else draw(restore),
        pinned=draw(st.booleans()),
    )


def draw_script(seed, *, acts, steps):
    """Drawn ahead of running, so that many can share an operator. Races rule out shrinking.

    Each has a seed of its own: within one run, Hypothesis makes many near copies.
    """
    drawn = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=2,  # the first is the simplest, whatever the seed
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(scripts(acts, steps))
    def collect(script):
        drawn.append(script)

    collect()
    return drawn[-1]
