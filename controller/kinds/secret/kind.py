"""Compares an Actions secret with its spec, though GitHub never shows its value.

Status stands in for the value: a keyed digest says whether the source has changed, and GitHub's
last-change time whether somebody else has written it. Both are recorded only after an upload.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from controller.api.base import Object
from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.kinds.secret.discover import DISCOVERY
from controller.kinds.secret.model import MODEL, SecretSpec, SecretStatus
from controller.kinds.secret.permissions import PERMISSIONS
from controller.kinds.secret.remote import SECRETS, put
from controller.kinds.shared.actions import values
from controller.kinds.shared.actions.model import SOURCE
from controller.kinds.shared.actions.remote import ActionsValue
from controller.kinds.shared.actions.risks import SECRET_RISKS
from controller.kinds.shared.actions.values import Stored
from controller.kinds.shared.selection import selected
from controller.lifecycle.change import Change, Difference, FromResponse, Verb
from controller.lifecycle.cluster import Cluster, Source
from controller.lifecycle.decide.conditions import stamp
from controller.lifecycle.kind import Kind, Observation, Read, Resolved
from controller.lifecycle.problems import Waiting

# How far the time that GitHub gives an upload may be from the time on its answer.
UPLOAD_SLACK = timedelta(seconds=2)
UNKNOWN_CONTENT = "the value: GitHub does not show what a secret holds"


@dataclass(frozen=True, slots=True)
class Inputs(values.Inputs):
    # An environment whose declared protection is not known to be in force.
    unprotected: Ref | None


ActionsSecret = Resolved[SecretSpec, SecretStatus, Inputs]


def resolve(obj: Object[SecretSpec, SecretStatus], cluster: Cluster) -> Inputs:
    unprotected = None if obj.status.observing else cluster.unconfirmed_guard()
    return Inputs(values.checked(cluster.sources[SOURCE]), selected(obj, cluster), unprotected)


def status(obj: ActionsSecret, stored: Stored) -> Observation:
    if stored.value is None:
        return Observation(problem=stored.problem, exists=False)
    fields = {"secret_name": obj.spec.name}
    if not obj.deleting and not _value_differences(obj, obj.inputs.source, stored.value):
        fields |= _source_fields(obj.inputs.source)
        if not _lags(obj.status, stored.value):
            fields["remote_updated_at"] = stamp(stored.value.updated_at)
    return Observation(fields, warning=stored.warning, problem=stored.problem)


def diff(obj: ActionsSecret, stored: Stored) -> Iterator[Change]:
    values.check_selection(obj, stored)
    source, name = obj.inputs.source, obj.spec.name
    drifts = (
        *_value_differences(obj, source, stored.value),
        *values.sharing_differences(obj, stored),
    )
    if drifts and (environment := obj.inputs.unprotected):
        message = f"the protection that {environment} declares is not confirmed"
        # A secret that exists may need no write at all.
        unknown = drifts[0].unknown if stored.value else ""
        raise Waiting(Reason.DEPENDENCY_UNAVAILABLE, message, unknown=unknown)
    if drifts:
        yield Change(
            Verb.UPDATE if stored.value else Verb.CREATE,
            values.subject(SECRETS, name, obj.scope),
            put(obj.scope, name, source.value, stored.wanted_sharing),
            drifts,
            records={
                "secret_name": name,
                "uploaded_at": FromResponse.DATE,
                "remote_updated_at": "",
                **_source_fields(source),
            },
        )


def _value_differences(
    obj: ActionsSecret, source: Source, held: ActionsValue | None
) -> tuple[Difference, ...]:
    current = held and _was_uploaded(obj, source) and not _overwritten(obj.status, held)
    # Only an upload of our own tells what a secret holds.
    unknown = source.unknown or (UNKNOWN_CONTENT if held and not obj.status.value_digest else "")
    return () if current else (Difference("value", None, source.digest, True, unknown),)


def _was_uploaded(obj: ActionsSecret, source: Source) -> bool:
    """Whether the last upload was of the source's present value."""
    status = obj.status
    # A new credential changes every digest, but the source's version still tells.
    unchanged = values.same_version(obj, source) and status.source_secret_key == source.key
    return status.value_digest == source.digest or (bool(status.value_digest) and unchanged)


def _overwritten(status: SecretStatus, held: ActionsValue) -> bool:
    """Whether somebody else may have written the secret since the last upload."""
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
    model=MODEL,
    lives_in=values.SCOPES,
    resolve=resolve,
    observe=partial(values.observe, SECRETS),
    status=status,
    diff=diff,
    delete=partial(values.delete, SECRETS),
    risks=SECRET_RISKS,
    discover=DISCOVERY,
    permissions=PERMISSIONS,
    reads=(Read(SECRETS.listing), values.SELECTION),
    # GitHub sends no webhook when a secret changes.
    events=(),
)
