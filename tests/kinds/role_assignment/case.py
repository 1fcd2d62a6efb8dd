from tests.kinds.case import Case
from tests.kinds.shared.roles import assignment, assignment_path, role_id

ROLE = "all_repo_read"


class _Assignment(Case):
    kind = "GitHubOrganizationRoleAssignment"
    finalizer = "organization-role-assignment-finalizer"
    destructive_policy = "Revoke"
    created, updated = "RoleAssignmentCreated", "RoleAssignmentUpdated"
    available = "RoleAssignmentAvailable"
    setting, declared = None, "direct"

    @property
    def path(self):
        return assignment_path(self.github, ROLE, f"{self.sort}s/{self.holder}")

    def read(self):
        role = f"/orgs/{self.github.login}/organization-roles/{role_id(self.github, ROLE)}"
        found = self.listed(f"{role}/{self.sort}s", self.known_by, self.holder)
        # `mixed` is a role of one's own that a team gives too.
        return "direct" if found and found["assignment"] in ("direct", "mixed") else None

    def put(self, value):
        self.github.rest("PUT", self.path)

    def status(self):
        return {
            "role": ROLE,
            "roleId": role_id(self.github, ROLE),
            "holderType": self.sort,
            "holder": self.holder,
        }


class OfTeam(_Assignment):
    id = "team-role"
    sort, known_by = "team", "slug"

    def describe(self):
        self.add_team()
        self.holder = self.team_slug
        return assignment(self.new, ROLE, teamSlug=self.holder)


class OfUser(_Assignment):
    id = "user-role"
    sort, known_by = "user", "login"

    def describe(self):
        self.holder = self.github.member()
        self.github.remove_afterwards(self.path)
        return assignment(self.new, ROLE, username=self.holder)


CASES = (OfTeam, OfUser)
