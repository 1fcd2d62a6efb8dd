"""GitHubActionsVariable: a plain-text value. One that comes from a Secret is never shown."""

from collections.abc import Iterator
from functools import partial

from controller.api.actions import VARIABLE, ActionsVariable
from controller.github.writes import actions
from controller.kinds.shared import values
from controller.kinds.shared.values import Stored
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.decide.conditions import stamp
from controller.lifecycle.kind import ABSENT, Kind, Observation, Site, Source
from controller.lifecycle.problems import invalid


def describe(obj: ActionsVariable, site: Site, stored: Stored) -> Observation:
    if stored.value is None:
        return ABSENT
    fields = {"variable_name": obj.spec.name, "remote_updated_at": stamp(stored.value.updated_at)}
    if site.source and _holds(obj, site.source, stored):
        fields |= values.source_fields(site.source)
    return Observation(fields, problem=stored.problem)


def diff(obj: ActionsVariable, site: Site, stored: Stored) -> Iterator[Change]:
    values.check_selection(obj)
    source, name = values.source_of(site), obj.spec.name
    try:
        text = source.value.decode()
    except UnicodeDecodeError:
        raise invalid("spec.valueFrom: a variable's value must be UTF-8 text") from None
    drifts = values.sharing_differences(stored)
    if not _holds(obj, source, stored):
        drifts = (_value_difference(obj, site, stored, text), *drifts)
    if drifts:
        write = actions.edit_variable if stored.value else actions.create_variable
        yield Change(
            Verb.UPDATE if stored.value else Verb.CREATE,
            values.subject("variables", name, site),
            write(site.scope, name, text, stored.wanted_sharing),
            drifts,
            records={"variable_name": name, **values.source_fields(source)},
        )


def delete(obj: ActionsVariable, site: Site, stored: Stored) -> Iterator[Change]:
    return values.removal("variables", site, stored)


def _value_difference(obj: ActionsVariable, site: Site, stored: Stored, text: str) -> Difference:
    source = values.source_of(site)
    if source.sensitive or source.unknown:
        return Difference("value", None, source.digest, hidden=True, unknown=source.unknown)
    # What GitHub has now may have come from a Secret.
    concealed = site.concealed or obj.status.source_secret_uid
    return Difference("value", stored.value.value if stored.value and not concealed else None, text)


def _holds(obj: ActionsVariable, source: Source, stored: Stored) -> bool:
    if source.unknown or stored.value is None or stored.value.value is None:
        return False
    held = stored.value.value.encode()
    # The value goes out untrimmed. If GitHub trims it, that is not drift.
    return held == source.value or (
        values.same_version(obj, source) and held == source.value.strip()
    )


KIND = Kind(
    model=VARIABLE,
    observe=partial(values.observe, "variables"),
    describe=describe,
    diff=diff,
    delete=delete,
)
