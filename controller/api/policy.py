"""The GitHubRepositoryPolicy resource. The registry completes it with what the kinds allow."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from controller.api.base import Object, Spec, Status
from controller.api.fields import Text, Validation, Value, doc, keyed_by
from controller.api.lists import MAX_NAMED, Unready
from controller.api.model import Column, Model, ReadyReasons
from controller.api.references import POLICY, ProviderName, Ref, provider_ref

DEFAULT_MAX_FAILURES = 10
MAX_RESOURCES = 200

_DNS_LABEL = Meta(max_length=63, pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")
_Names = Annotated[tuple[Annotated[Text, Meta(max_length=256)], ...], Meta(max_length=5000)]


class Requirement(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        Validation(
            "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            "In and NotIn need values, and the other operators take none",
            lambda given: (given["operator"] in ("In", "NotIn")) == bool(given.get("values")),
        ),
    )

    key: Annotated[Text, doc("The label's key.")]
    operator: Annotated[Literal["In", "NotIn", "Exists", "DoesNotExist"], doc("The test.")]
    values: Annotated[tuple[str, ...], doc("For In and NotIn.")] = ()


class LabelSelector(Value, frozen=True, kw_only=True):
    match_labels: Annotated[dict[str, str] | None, doc("Labels that it must have.")] = None
    match_expressions: Annotated[
        tuple[Requirement, ...], Meta(max_length=100), doc("Tests that its labels must pass.")
    ] = ()


class Selector(Value, frozen=True, kw_only=True):
    repositories: Annotated[
        _Names | None, doc("Globs for its name in GitHub, in any letter case. One must match.")
    ] = None
    except_repositories: Annotated[_Names, doc("Globs of which none may match.")] = ()
    namespaces: Annotated[_Names | None, doc("Globs for its object's namespace.")] = None
    labels: Annotated[LabelSelector | None, doc("What its object's labels must be.")] = None
    custom_properties: Annotated[
        dict[str, _Names] | None,
        doc("For each property, the values of which GitHub must show one."),
    ] = None


class Adoption(Value, frozen=True, kw_only=True):
    namespace: Annotated[str, _DNS_LABEL, doc("Where their generated objects go.")]


class Resource(Value, frozen=True, kw_only=True):
    kind: str
    name: Annotated[str, _DNS_LABEL, doc("Names the entry, so that others can refer to it.")]
    enforced: Annotated[
        bool, doc("It outranks an object that is written by hand for the same thing.")
    ] = False
    spec: Annotated[dict[str, Any], doc("The kind's spec, without the reference to a repository.")]


class PolicySpec(Spec, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"
    priority: Annotated[int, doc("Where policies disagree, the higher wins. Omitted: 0.")] = 0
    selector: Annotated[
        Selector | None, doc("Every part must match. Omitted or empty: every repository.")
    ] = None
    adopt: Annotated[
        Adoption | None, doc("Also covers the repositories that no object declares.")
    ] = None
    defaults: Any = None
    enforced: Any = None
    resources: tuple[Resource, ...] = ()
    source_namespace: Annotated[
        Annotated[str, _DNS_LABEL] | None, doc("Holds the Secrets and ConfigMaps of `resources`.")
    ] = None
    max_failures: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        doc(
            "Once this many repositories have refused it, the rest wait. "
            f"Omitted: {DEFAULT_MAX_FAILURES}."
        ),
    ] = None

    @property
    def needs_census(self) -> bool:
        """Whether it takes GitHub's list of repositories to tell what this selects."""
        return bool(self.adopt) or self.needs_properties

    @property
    def needs_properties(self) -> bool:
        return bool(self.selector and self.selector.custom_properties)

    def references(self, namespace: str) -> Iterator[Ref]:
        yield provider_ref(self.provider_config_ref)


class PolicyStatus(Status, frozen=True, kw_only=True):
    matched: Annotated[int | None, doc("How many repositories it selects.")] = None
    ready_repositories: Annotated[
        int | None, doc("How many of them are Ready, with all that it generates there.")
    ] = msgspec.field(default=None, name="ready")
    drifted: Annotated[int | None, doc("Under Observe, how many it would change.")] = None
    failing: Annotated[int | None, doc("How many have something that fails.")] = None
    failures: Annotated[
        tuple[Unready, ...], doc(f"The first {MAX_NAMED} that fail or differ.")
    ] = ()
    last_good: Annotated[Any, doc("The last valid spec, which holds while this one is not.")] = None


Policy = Object[PolicySpec, PolicyStatus]


def model(settings: type[Value], kinds: Sequence[str]) -> Model[PolicySpec, PolicyStatus]:
    """`settings` has the fields of a repository that a policy may set."""
    literal: Any = Literal
    resource = _refined(Resource, kind=(Annotated[literal[tuple(kinds)], doc("Its kind.")],))
    resources: Any = tuple[resource, ...]  # type: ignore[valid-type]
    spec = _refined(
        PolicySpec,
        defaults=(
            Annotated[settings | None, doc("Hold where a repository's spec is silent.")],
            None,
        ),
        enforced=(Annotated[settings | None, doc("Hold whatever that spec says.")], None),
        resources=(
            Annotated[
                resources,
                Meta(max_length=MAX_RESOURCES),
                keyed_by("name"),
                doc("What each repository is to have in it. Each becomes a generated object."),
            ],
            (),
        ),
    )
    return Model(
        kind=POLICY,
        plural="githubrepositorypolicies",
        short_name="ghpolicy",
        description="Settings and resources for every repository that a selector matches.",
        finalizer_name="repository-policy-finalizer",
        spec=spec,
        status=PolicyStatus,
        namespaced=False,
        reasons=ReadyReasons.of("Policy"),
        columns=(
            Column("Priority", ".spec.priority", "integer"),
            Column("Matched", ".status.matched", "integer"),
            Column("Applied", ".status.ready", "integer"),
            Column("Drifted", ".status.drifted", "integer"),
            Column("Failing", ".status.failing", "integer"),
        ),
    )


def _refined(base: type[Value], **fields: tuple[Any, ...]) -> Any:
    """A subclass in which these fields have a narrower type, and perhaps a default."""
    given: list[Any] = [(name, *each) for name, each in fields.items()]
    return msgspec.defstruct(base.__name__, given, bases=(base,), frozen=True, kw_only=True)
