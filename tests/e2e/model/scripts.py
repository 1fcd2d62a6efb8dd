"""Scripts: what happens to one organisation, as data that Hypothesis draws and JSON can hold."""

from typing import Literal

import hypothesis
import msgspec
from hypothesis import strategies as st

from sandbox.github import effects
from tests.e2e.model import things

DECLARABLE = {t.slot: t for t in (*things.PARENTS, things.ORGANIZATION, *things.LEAVES)}
OTHER_TARGETS = {t.slot: t for t in map(things.other_target, things.LEAVES) if t}
# No object ever declares these. People make them next to the things that objects do declare.
NEIGHBOURS = {
    t.slot: t
    for t in (
        things.Repository("other"),
        things.Team("other"),
        things.Environment("other"),
        *things.leaves("other", team="other"),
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


class BaseStep(msgspec.Struct, frozen=True, tag=True, tag_field="do"):
    pass


class Apply(BaseStep, frozen=True):
    """Create the object, or edit it."""

    thing: str
    value: int
    orphan: bool


class Delete(BaseStep, frozen=True):
    thing: str


class Burst(BaseStep, frozen=True):
    """Delete several objects at once."""

    things: list[str]


class Retarget(BaseStep, frozen=True):
    """Point the membership, secret or variable at its other target."""

    thing: str


class RenameObject(BaseStep, frozen=True):
    """Replace the object with one of another name, and make those inside it follow."""

    thing: str
    new_first: bool
    # The operator gets a chance to answer between the two halves.
    pause: bool


class Move(BaseStep, frozen=True):
    """Replace every object with one in another namespace."""

    new_first: bool
    pause: bool


class Decide(BaseStep, frozen=True):
    """Annotate the provider: with the digest it shows, an earlier one, or one that was used."""

    approve: bool
    digest: Literal["fresh", "stale", "used"]


class Suspend(BaseStep, frozen=True):
    """Suspend the object or the provider, or resume it if it is suspended."""

    thing: str


class Change(BaseStep, frozen=True):
    """A person creates or changes the thing in GitHub."""

    thing: str
    value: int


class Remove(BaseStep, frozen=True):
    """A person removes the thing in GitHub."""

    thing: str


class Rename(BaseStep, frozen=True):
    """A person renames the repository or the team in GitHub."""

    thing: str


class ChangeLogin(BaseStep, frozen=True):
    """The user takes another login, and a stranger registers the old one."""

    thing: str


class Decorate(BaseStep, frozen=True):
    """A person gives the repository a setting that its spec does not mention."""


class Tamper(BaseStep, frozen=True):
    """A person changes one part of the repository in GitHub."""

    part: str
    value: int


class Fault(BaseStep, frozen=True):
    effect: str
    on: Literal["reads", "writes"]
    times: int


class RevokeTokens(BaseStep, frozen=True):
    """An App's tokens end early."""


class Wait(BaseStep, frozen=True):
    """Give the operator a chance to answer. Without one, the next step races it."""


InKubernetes = Apply | Delete | Burst | Retarget | RenameObject | Move | Decide | Suspend
InGitHub = Change | Remove | Rename | ChangeLogin | Decorate | Tamper | Fault | RevokeTokens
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
    # The parts that the repository's manifest declares.
    parts: list[str] = []
    # GitHub takes the other reading wherever its behaviour is not documented.
    other_readings: bool = False

    def __str__(self):
        return msgspec.json.encode(self).decode()


PROVIDER = "provider"
ROUND = 8
_values = st.sampled_from(range(3))
_mostly = st.sampled_from([True, True, False])
_limits = st.builds(Limits, st.sampled_from([1, 1, 2, 2, 0]), st.sampled_from([1, 0]))
_decisions = st.builds(Decide, _mostly, st.sampled_from(["fresh", "fresh", "stale", "used"]))


def _steps(cast, parts, limited):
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
        *[st.builds(Tamper, st.sampled_from(parts), _values)] * 2,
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
def scripts(draw, number, acts, steps):
    names = list(DECLARABLE)
    cast = _in_turn(names, number, draw(st.permutations(names)))[:5]
    parts = _in_turn(list(things.PARTS), number, draw(st.permutations(list(things.PARTS))))[:2]
    limits = draw(_limits) if draw(_mostly) else None
    step, orphan = _steps(cast, parts, limits is not None)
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
        parts=parts,
        other_readings=draw(st.booleans()),
    )


def _in_turn(names, number, shuffled):
    """Each round of scripts has every name in front once, in other company than the last."""
    offset = number // ROUND
    ours = [
        name for at, name in enumerate(names) if (at + offset * (at // ROUND) - number) % ROUND == 0
    ]
    return list(dict.fromkeys([*ours, *shuffled]))


def draw_one(strategy, seed):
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
    @hypothesis.given(strategy)
    def collect(script):
        drawn.append(script)

    collect()
    return drawn[-1]
