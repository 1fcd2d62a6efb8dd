from tests.kinds.case import Case


class Member(Case):
    id = "member"
    kind = "GitHubOrganizationMember"
    finalizer = "organization-member-finalizer"
    destructive_policy = "Revoke"
    created = "OrganizationMembershipConfigured"
    updated = "OrganizationMembershipUpdated"
    available = "OrganizationMembershipAvailable"
    setting, declared, other = "role", "member", "admin"

    def describe(self):
        if self.github.live:  # nobody is there to accept
            self.created = self.updated = self.available = "InvitationPending"
        else:
            self.github.configure(invitations=False)
        self.login = self.github.outsider()
        self.path = f"/orgs/{self.github.login}/memberships/{self.login}"
        self.github.remove_afterwards(self.path)
        return self.new.member(self.login)

    def read(self):
        return self.field("role")

    def put(self, value):
        self.github.rest("PUT", self.path, {"role": value})

    def status(self):
        return {"username": self.login, "role": self.declared, "state": self.field("state")}


CASES = (Member,)
