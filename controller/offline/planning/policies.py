"""Notes on edits that change nothing in GitHub today, and let a later change do more.

Once a policy is Delete, the pull request that destroys a repository only has to drop a file.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import product
from typing import cast

from msgspec import structs

from controller.api.base import ORPHAN, Managed
from controller.api.provenance import Rank
from controller.api.provider import AccessRule, ProviderSpec
from controller.api.references import Ref, provider_ref
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.contrast import encoded
from controller.lifecycle.decide.limits import strictest
from controller.lifecycle.decide.location import parent_chain
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Problem
from controller.offline.planning import limits
from controller.offline.planning.entries import Entry


def of_edit(kind: AnyKind, before: ObjectCache, after: ObjectCache, ref: Ref) -> Iterator[str]:
    """The notes on an object that the base has too."""
    earlier, current = cast(Managed | None, before.get(ref)), cast(Managed, after.get(ref))
    if earlier is None:
        return
    old, new = earlier.spec.deletion_policy, current.spec.deletion_policy
    if kind.risks.severity(new) > kind.risks.severity(old):
        yield f"deletionPolicy goes from {old} to {new}: {_on_removal(new)}"
    if current.provenance.maker:
        return  # It has its maker's mode, and the note on that says it for all.
    if _observes(before, earlier) and not _observes(after, current):
        if new != ORPHAN:
            yield f"goes from Observe to Manage, so GitHub is written to, and {_on_removal(new)}"
        elif earlier.spec.observes:  # Otherwise the provider's note says it for all.
            yield "goes from Observe to Manage, so GitHub is written to"


def of_adoption(seen: Comparison) -> tuple[str, ...]:
    """The note on a managed object that finds a resource, where the base had found none."""
    policy = seen.obj.spec.deletion_policy
    if seen.obj.provenance.rank is Rank.LISTED:
        return ()  # To revoke what is dropped is what a list is for.
    if policy == ORPHAN or seen.obj.status.has_identity or not seen.observation.exists:
        return ()
    return (f"adopts what is already in GitHub, and {_on_removal(policy)}",)


def of_providers(before: ObjectCache, after: ObjectCache) -> Iterator[Entry]:
    for earlier in before.providers():
        ref = provider_ref(earlier.metadata.name)
        current = after.get(ref)
        if current and isinstance(current.spec, ProviderSpec):
            old, new = (strictest(it.providers(), earlier.spec.home) for it in (before, after))
            notes = (*loosenings(earlier.spec, current.spec), *limits.loosenings(old, new))
            yield from [Entry(ref, policy_notes=notes)] if notes else []


def loosenings(old: ProviderSpec, new: ProviderSpec) -> Iterator[str]:
    if old.observes and not new.observes:
        yield "goes from Observe to Manage, so the objects that use it write to GitHub"
    if old.access is None:
        return
    if new.access is None:
        yield "spec.access is dropped: every namespace can use the credential, for anything"
    for rule in new.access or ():
        if not _was_admitted(structs.replace(rule, invite_outsiders=False), old.access):
            yield f"spec.access is widened by the rule {encoded(rule)}"
        elif not _was_admitted(rule, old.access):
            yield f"spec.access now lets outsiders be invited, by the rule {encoded(rule)}"


def _on_removal(policy: str) -> str:
    return f"removing the object will {policy.lower()} it in GitHub"


def _observes(cache: ObjectCache, obj: Managed) -> bool:
    try:
        return parent_chain(cache, obj).observes(obj)
    except Problem:
        return obj.spec.observes


def _was_admitted(rule: AccessRule, earlier: Sequence[AccessRule]) -> bool:
    """Whether the earlier rules are sure to admit all that this one does."""
    alike = [each for each in earlier if _conditions(each) == _conditions(rule)]
    if rule.invite_outsiders is not False:
        alike = [each for each in alike if each.invite_outsiders is not False]
    cases = product(rule.namespaces, _each(rule.kinds), _each(rule.repositories))
    return all(
        any(
            _covered(namespace, each.namespaces)
            and (each.kinds is None or kind in each.kinds)
            and _covered(repository, each.repositories)
            for each in alike
        )
        for namespace, kind, repository in cases
    )


def _conditions(rule: AccessRule) -> AccessRule:
    """Whatever else a rule says. It is not compared, so it has to be the same."""
    return structs.replace(
        rule, namespaces=(), kinds=None, repositories=None, invite_outsiders=None
    )


def _each(listed: Sequence[str] | None) -> Sequence[str | None]:
    """`None` stands for everything, as an omitted list does."""
    return (None,) if listed is None else listed


def _covered(glob: str | None, wider: Sequence[str] | None) -> bool:
    if wider is None or glob is None:
        return wider is None
    return any(_includes(each.casefold(), glob.casefold()) for each in wider)


def _includes(wide: str, narrow: str) -> bool:
    """Whether one glob is sure to match every name that the other does."""
    literal = not re.search(r"[*?\[]", narrow)
    # Then only a `*` can match the other's wildcards, and it matches whatever they stand for.
    only_stars = not re.search(r"[?\[\]]", wide) and "[" not in narrow
    return wide in (narrow, "*") or ((literal or only_stars) and fnmatchcase(narrow, wide))
