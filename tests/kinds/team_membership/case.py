from tests.kinds.case import Case


class TeamMembership(Case):
    id = "team-membership"
    kind = "GitHubTeamMembership"
    parent_kind = "GitHubTeam"
    finalizer = "team-membership-finalizer"
    destructive_policy = "Revoke"
    created = "TeamMembershipConfigured"
    updated = "TeamMembershipUpdated"
    available = "TeamMembershipAvailable"
    setting, declared, other = "role", "member", "maintainer"

    def describe(self):
        team = self.add_team()
        self.login = self.github.member()
        self.path = f"{self.team_path}/memberships/{self.login}"
        return self.new.membership(team, self.login)

    def read(self):
        return self.field("role")

    def put(self, value):
        self.github.rest("PUT", self.path, {"role": value})

    def status(self):
        return {
            "team": self.team_object,
            "teamSlug": self.team_slug,
            "username": self.login,
            "role": self.declared,
            "state": "active",
        }


CASES = (TeamMembership,)
