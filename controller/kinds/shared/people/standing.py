"""Whether a team membership or a grant may bring a user in from outside the organisation.

GitHub invites whoever is added to a team or a repository. So without this, those objects would undo
the removal of a member, and would let anyone who may write them invite anyone.
"""

from dataclasses import dataclass, replace

from msgspec import structs

from controller.api.base import Managed
from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.github.state import Membership, User, Who
from controller.kinds.shared.people import users
from controller.kinds.shared.people.model import MembershipStatus
from controller.kinds.shared.people.tags import ACCESS, MEMBER, user_tags
from controller.lifecycle.bars import Bar, bar_on
from controller.lifecycle.identity import meant_id
from controller.lifecycle.kind import AnyResolved, Observation
from controller.lifecycle.problems import Barred, KeptOut, Stalled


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
    # The member object that keeps them out, by `spec.absent`.
    kept_out_by: Ref | None = None

    def of_user(self, obj: AnyResolved, user: User | None) -> "Standing":
        """Adds who keeps the user out. Ask after reading GitHub, which tells whom a login means."""
        who = Who(user.login, user.id) if user else users.who(obj)
        ref = _keeping_out(obj, who)
        return replace(self, kept_out_by=ref, declared=False) if ref else self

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

    def check_not_kept_out(self, login: str) -> None:
        """Raises unless the object may write anything at all."""
        if self.kept_out_by:
            raise KeptOut(
                f"{self.kept_out_by} declares {login} absent, so this object does nothing "
                "until that ends; delete it"
            )

    def forgetting_invitations(self, seen: Observation) -> Observation:
        """An invitation that an offboarding withdraws was not declined, so it is not counted."""
        if self.kept_out_by is None:
            return seen
        fields = {**seen.fields, "invitation_pending": False, "invitations_sent": 0}
        return structs.replace(seen, fields=fields, ends_bar=False)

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
    members = {ref: it for ref, it in naming(obj, MEMBER, who).items() if it.spec.declares}
    staying = (it for it in members.items() if not it[1].metadata.deleting)
    return Standing(
        was_member=was_member,
        declared=any(obj.others.counts(ref, each) for ref, each in staying),
        leaving=any(each.metadata.deleting and not each.finalized for each in members.values()),
        bar=bar_on(obj, obj.scope.organization),
        denial=None if obj.deleting else obj.others.outsiders_denied(),
    )


def _keeping_out(obj: AnyResolved, who: Who) -> Ref | None:
    """A login decides only while one of the two has no ID, as it may have passed to another."""
    tags = user_tags(MEMBER, who.login, obj.spec.external_name, who.id)
    for ref, other in obj.others.tagged(tags).items():
        same = not who.id or meant_id(other) in (0, who.id)
        if same and not other.spec.declares and obj.others.manages(ref, other):
            return ref
    return None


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
