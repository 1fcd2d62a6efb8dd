"""Scripts: what happens to one organisation, as data that Hypothesis draws and JSON can hold."""

from typing import Literal

import hypothesis
import msgspec
from hypothesis import strategies as st

from sandbox.github import effects
from tests.e2e.model import things

DECLARABLE = {f"{type(t).__name__}/{t.name}": t for t in (*things.PARENTS, *things.LEAVES)}
# No object ever declares these. People make them next to the things that objects do declare.
NEIGHBOURS = {
    f"{type(t).__name__}/{t.name}": t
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


Step = Apply | Delete | Suspend | Change | Remove | Rename | Decorate | Fault | RevokeTokens | Wait


class Script(msgspec.Struct, frozen=True):
    app: bool
    lag: bool
    # The operator is killed at the end of each act but the last, and the next starts without it.
    acts: list[list[Step]]

    def __str__(self):
        return msgspec.json.encode(self).decode()


PROVIDER = "provider"
_values = st.sampled_from(range(3))


def _steps(cast):
    """Steps keep to a few things, so that they meet."""
    thing = st.sampled_from(cast)
    apply = st.builds(Apply, thing, _values, st.booleans())
    fault = st.builds(
        Fault,
        st.sampled_from(list(FAULTS)),
        st.sampled_from(["writes", "writes", "reads"]),
        st.sampled_from([1, 2, 3]),
    )
    weighted = [
        *[apply] * 6,
        *[st.builds(Delete, thing)] * 4,
        *[fault] * 3,
        *[st.just(Wait())] * 3,
        *[st.builds(Change, thing, _values)] * 2,
        *[st.builds(Remove, thing)] * 2,
        st.builds(Change, st.sampled_from(list(NEIGHBOURS)), _values),
        st.builds(Suspend, st.sampled_from([*cast, PROVIDER])),
        st.builds(Rename, st.sampled_from(list(DECLARABLE)[:2])) | st.just(RevokeTokens()),
    ]
    return st.sampled_from(weighted).flatmap(lambda step: step)


@st.composite
def scripts(draw, acts, steps):
    names = list(DECLARABLE)
    cast = draw(st.permutations(names))[:5]
    act = st.lists(_steps(cast), min_size=steps, max_size=steps)
    parents = [name for name in names[: len(things.PARENTS)] if name not in cast]
    opening = [Apply(name, draw(_values), draw(st.booleans())) for name in (*cast, *parents)]
    neighbours = [Change(name, 0) for name in NEIGHBOURS]
    first = [*draw(act)[:3], *opening, Wait(), *neighbours, Decorate(), *draw(act)]
    rest = [draw(act) for _ in range(acts - 1)]
    return Script(draw(st.sampled_from([False, False, True])), draw(st.booleans()), [first, *rest])


def draw_scripts(seed, count, *, acts, steps):
    """Drawn ahead of running, so that many can share an operator. Races rule out shrinking."""
    drawn = {}

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=2 * count,  # some come out the same
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(scripts(acts, steps))
    def collect(script):
        drawn[str(script)] = script

    collect()
    assert len(drawn) > count
    return list(drawn.values())[1 : count + 1]  # the first is the simplest, whatever the seed
