"""GitHubActionsSecret: a value that GitHub never shows again.

So status stands in for it: a keyed digest says whether the source has changed, and GitHub's
last-change time whether somebody else has written it. Both are recorded only after an upload.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from controller.api.actions import SECRET, ActionsSecret, SecretStatus
from controller.api.reasons import Reason
from controller.github.state import ActionsValue
from controller.github.writes import actions
from controller.kinds.shared import values
from controller.kinds.shared.values import Stored
from controller.lifecycle.change import Change, Difference, FromResponse, Verb
from controller.lifecycle.decide.conditions import stamp
from controller.lifecycle.kind import ABSENT, Kind, Observation, Site, Source
from controller.lifecycle.problems import Waiting

# How far the time that GitHub gives an upload may be from the time on its answer.
UPLOAD_SLACK = timedelta(seconds=2)


def describe(obj: ActionsSecret, site: Site, stored: Stored) -> Observation:
    if stored.value is None:
        return ABSENT
    fields = {"secret_name": obj.spec.name}
    if site.source and not _value_differences(obj, site.source, stored.value):
        fields |= _source_fields(site.source)
        if not _lags(obj.status, stored.value):
            fields["remote_updated_at"] = stamp(stored.value.updated_at)
    return Observation(fields, problem=stored.problem)


def diff(obj: ActionsSecret, site: Site, stored: Stored) -> Iterator[Change]:
    values.check_selection(obj)
    source, name = values.source_of(site), obj.spec.name
    drifts = (*_value_differences(obj, source, stored.value), *values.sharing_differences(stored))
    if drifts and site.unprotected:
        raise Waiting(Reason.DEPENDENCY_UNAVAILABLE, site.unprotected)
    if drifts:
        yield Change(
            Verb.UPDATE if stored.value else Verb.CREATE,
            values.subject("secrets", name, site),
            actions.put_secret(site.scope, name, source.value, stored.wanted_sharing),
            drifts,
            records={
                "secret_name": name,
                "uploaded_at": FromResponse.DATE,
                "remote_updated_at": "",
                **_source_fields(source),
            },
        )


def delete(obj: ActionsSecret, site: Site, stored: Stored) -> Iterator[Change]:
    return values.removal("secrets", site, stored)


def _value_differences(
    obj: ActionsSecret, source: Source, held: ActionsValue | None
) -> tuple[Difference, ...]:
    current = held and _holds(obj, source) and not _overwritten(obj.status, held)
    # Only an upload of our own tells what a secret holds.
    unknown = source.unknown or (held is not None and not obj.status.value_digest)
    return () if current else (Difference("value", None, source.digest, True, unknown),)


def _holds(obj: ActionsSecret, source: Source) -> bool:
    status = obj.status
    # A new credential changes every digest, but the source's version still tells.
    unchanged = values.same_version(obj, source) and status.source_secret_key == source.key
    return status.value_digest == source.digest or (bool(status.value_digest) and unchanged)


def _overwritten(status: SecretStatus, held: ActionsValue) -> bool:
    if not status.uploaded_at:
        return True
    uploaded = datetime.fromisoformat(status.uploaded_at)
    if not status.remote_updated_at:
        return held.updated_at > uploaded + UPLOAD_SLACK
    recorded = datetime.fromisoformat(status.remote_updated_at)
    return held.updated_at.replace(microsecond=0) > max(recorded, uploaded)


def _lags(status: SecretStatus, held: ActionsValue) -> bool:
    """Whether GitHub still shows the time of an earlier upload."""
    earliest = datetime.fromisoformat(status.uploaded_at) - UPLOAD_SLACK
    return held.updated_at < earliest or stamp(held.updated_at) < status.remote_updated_at


def _source_fields(source: Source) -> dict[str, str]:
    own = {"source_secret_key": source.key, "value_digest": source.digest}
    return values.source_fields(source) | own


KIND = Kind(
    model=SECRET,
    observe=partial(values.observe, "secrets"),
    describe=describe,
    diff=diff,
    delete=delete,
)
