"""Whether a team membership or a grant may bring a user in from outside the organisation.

GitHub invites whoever is added to a team or a repository. So without this, those objects would undo
the removal of a member, and would let anyone who may write them invite anyone.
"""

from dataclasses import dataclass, replace

from controller.api.base import Managed
from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.github.state import Membership, Who
from controller.kinds.shared.people.model import MembershipStatus
from controller.kinds.shared.people.tags import ACCESS, MEMBER, user_tags
from controller.lifecycle.bars import Bar, bar_on
from controller.lifecycle.kind import AnyResolved
from controller.lifecycle.problems import Barred, Stalled


@dataclass(frozen=True, slots=True)
class Standing:
    """What GitHub and the cluster say of one user's place in the organisation."""

    # They are a member, and not merely invited.
    member: bool = False
    # They have been one while the object gave them access, or tried to.
    was_member: bool = False
    # A member object declares them.
    declared: bool = False
    # A member object of theirs is being deleted.
    leaving: bool = False
    bar: Bar = Bar.NONE
    # Set if the provider's access rules keep the object to members.
    denial: Stalled | None = None

    def given(self, membership: Membership | None) -> "Standing":
        return replace(self, member=membership is not None and not membership.pending)

    @property
    def absent(self) -> bool:
        """Whether they were removed, or are about to be, and nobody has asked for them since."""
        if self.declared or self.bar is Bar.LIFTED:
            return False
        if self.bar is Bar.STANDING:
            return self.leaving or not self.member
        return self.was_member and not self.member

    def caveat(self, login: str) -> str:
        """For a plan, which cannot tell a former member from someone who never was one."""
        if self.member or self.declared:
            return ""
        return f"if {login} was a member and has gone, this reports UserAbsent and invites nobody"

    def check_may_add(self, login: str) -> None:
        """Raises unless the user may be given access that they do not have at all."""
        if self.absent:
            raise Barred(
                Reason.USER_ABSENT,
                f"{login} has left the organisation or been removed, and is not invited back; "
                "delete this object, or to invite them declare them as a member, edit the spec or "
                "request a reconcile",
            )
        self.check_may_raise(login)

    def check_may_raise(self, login: str) -> None:
        """Raises unless the user may be given more than they have."""
        if self.denial and not self.member:
            waits = f"when {login} accepts their invitation: until then this is AccessDenied"
            raise Stalled(
                self.denial.reason,
                f"{login} is not a member of the organisation, and {self.denial.message}",
                unknown=waits if self.declared else "",
            )


def standing_of(obj: AnyResolved, who: Who, *, was_member: bool = False) -> Standing:
    """The cluster's part. Ask before reading GitHub, or a removal in between would go unseen."""
    members = naming(obj, MEMBER, who)
    staying = (it for it in members.items() if not it[1].metadata.deleting)
    return Standing(
        was_member=was_member,
        declared=any(obj.others.counts(ref, each) for ref, each in staying),
        leaving=any(each.metadata.deleting and not each.finalized for each in members.values()),
        bar=bar_on(obj, obj.scope.organization),
        denial=None if obj.deleting else obj.others.outsiders_denied(),
    )


def ends_bar(obj: AnyResolved, standing: Standing) -> bool:
    """For an object whose user has access or an invitation: whether somebody has let them back."""
    back = standing.declared or standing.bar is Bar.LIFTED
    return back or (obj.status.reason == Reason.USER_ABSENT and not standing.leaving)


def seen_in_a_team(obj: AnyResolved, who: Who) -> bool:
    """Whether any team membership has seen this user as a member of the organisation."""
    statuses = (each.status for each in naming(obj, ACCESS, who).values())
    return any(isinstance(each, MembershipStatus) and each.seen_as_member for each in statuses)


def with_access(obj: AnyResolved, who: Who) -> dict[Ref, Managed]:
    """The objects that give this user access, and that are not being deleted."""
    return {ref: it for ref, it in naming(obj, ACCESS, who).items() if not it.metadata.deleting}


def naming(obj: AnyResolved, role: str, who: Who) -> dict[Ref, Managed]:
    """The objects with such a tag that mean this user: by ID where both know it, else by login."""
    tags = user_tags(role, who.login, obj.spec.external_name, who.id)
    found = obj.others.tagged(tags).items()
    return {ref: it for ref, it in found if not who.id or it.status.external_id in (0, who.id)}
