"""What a plan says of lists and policies themselves, and of where each object comes from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from controller.api.base import AnyObject, ManagedSpec
from controller.api.reasons import Reason
from controller.api.references import POLICY, Ref
from controller.lifecycle.decide.progress import policy_conflict
from controller.lifecycle.expansion import lists
from controller.lifecycle.object_cache import ObjectCache
from controller.offline.planning.entries import Entry, Made, Mode, covers
from controller.offline.planning.versions import Version, Versions

NO_MATCH = "selects no repository"
REMOVED = "no longer governs any repository"
OBSERVING = "only observes: what it would change is shown as drift"
SUSPENDED = "suspended: nothing that it gives is applied or compared"
MANAGES = "goes from Observe to Manage, so the repositories that it selects are written to"


def attributed(versions: Versions, entry: Entry) -> Entry:
    """The entry with the list or the policies behind it, and with what they cease to say."""
    version = versions.base if entry.mode is Mode.REMOVED else versions.head
    obj = version.cache.get(entry.ref)
    assert obj
    notes = tuple(_lapses(versions, entry))
    warnings = tuple(_omitted_lists(versions, entry.ref))
    entry = replace(entry, notes=entry.notes + notes, warnings=entry.warnings + warnings)
    made, given = _made(versions, version, obj), obj.provenance.policies
    if not (made or given):
        return entry
    repository = obj.provenance.subject or _repository_of(version.cache, entry.ref)
    return replace(entry, made=made, repository=repository, given=given)


def of_policies(versions: Versions) -> Iterator[Entry]:
    head, base = versions.head, versions.base
    governed: dict[Ref, list[tuple[Ref, AnyObject]]] = defaultdict(list)
    for ref, obj in head.cache:
        for each in obj.provenance.governors:
            governed[each].append((ref, obj))
    for ref in sorted(it for it in {*head.objects, *base.objects} if it.kind == POLICY):
        if ref not in head.objects:
            yield Entry(ref, Mode.REMOVED, notes=(REMOVED,))
            continue
        entry, earlier = _of_policy(head, ref, governed[ref]), base.objects.get(ref)
        begins = earlier and earlier.spec.observes and not head.objects[ref].spec.observes
        yield replace(entry, policy_notes=(MANAGES,)) if begins else entry


def _of_policy(head: Version, ref: Ref, governed: list[tuple[Ref, AnyObject]]) -> Entry:
    name, policies = ref.key.name, head.applied.policies
    policy = policies.in_force[name]
    selected = tuple(sorted({obj.provenance.subject for _, obj in governed} - {""}))
    entry = Entry(ref, selected=selected)
    if policy.spec.suspended:
        return replace(entry, mode=Mode.SUSPENDED, notes=(SUSPENDED,))
    if policy.spec.observes:
        entry = replace(entry, mode=Mode.OBSERVED, notes=(OBSERVING,))
    if policies.is_undecided(name):
        home = policies.home_of(policy)
        why = head.unlisted.get(home, "") if home else ""
        entry = replace(entry, unknowns=(f"which repositories it selects: {why}",))
    elif not selected:
        entry = replace(entry, notes=(*entry.notes, NO_MATCH))
    conflict = policy_conflict(name, governed)
    return replace(entry, error=f"{Reason.POLICY_CONFLICT}: {conflict}") if conflict else entry


def _made(versions: Versions, version: Version, obj: AnyObject) -> Made | None:
    maker, record = obj.provenance.maker, obj.provenance.generated
    if maker is None:
        return None
    if record is None:
        return Made(maker, lists.field_in(obj.provenance.origin))
    # One that is kept for want of a census may be of an entry that only the base has.
    policies = (it.applied.policies.in_force.get(record.policy) for it in (version, versions.base))
    entries = (each.entries.get(record.entry) for each in policies if each)
    return Made(maker, next((each.name for each in entries if each), ""))


def _repository_of(cache: ObjectCache, ref: Ref) -> str:
    obj = cache.get(ref)
    if not (obj and isinstance(obj.spec, ManagedSpec)):
        return ""
    return obj.spec.repository_name or _repository_of(cache, obj.spec.parent(ref.key.namespace))


def _omitted_lists(versions: Versions, ref: Ref) -> Iterator[str]:
    """Deleting a list's last line makes it null, which looks like emptying it and is not."""
    earlier, current = versions.base.objects.get(ref), versions.head.objects.get(ref)
    if earlier and current:
        for field in sorted(_list_fields(earlier) - _list_fields(current)):
            yield (
                f"spec.{field} becomes omitted or null, which revokes nothing and leaves its "
                "entries unmanaged; to revoke them, give it as empty"
            )


def _list_fields(obj: AnyObject) -> set[str]:
    found = obj.spec.lists("") if isinstance(obj.spec, ManagedSpec) else ()
    return {each.field for each in found}


def _lapses(versions: Versions, entry: Entry) -> Iterator[str]:
    """What becomes of the values that policies gave a repository in the base, and give no more."""
    earlier, current = versions.base.cache.get(entry.ref), versions.head.cache.get(entry.ref)
    if not (earlier and current) or entry.mode is not Mode.MANAGED:
        return
    for given in earlier.provenance.policies:
        lapsed = [
            it for it in (*given.enforced, *given.defaults) if not current.provenance.gives(it)
        ]
        policy = f"{POLICY} {given.name}"
        if own := [each for each in lapsed if each in given.overruled]:
            yield f"its own {', '.join(own)} applies again, as {policy} no longer overrules it"
        changed = [it.field for step in entry.steps for it in step.differences]
        left = (it for it in lapsed if it not in own and not any(covers(it, f) for f in changed))
        if fields := ", ".join(left):
            yield f"{policy} no longer gives {fields}, which stays as it is in GitHub"
