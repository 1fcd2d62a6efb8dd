from tests.kinds.shared.access import Access


class Collaborator(Access):
    id = "collaborator"
    kind = "GitHubRepositoryCollaborator"
    finalizer = "collaborator-finalizer"

    def describe(self):
        repository = self.add_repository()
        self.login = self.github.member()  # a member needs no invitation
        self.path = f"{self.repository_path}/collaborators/{self.login}"
        return self.new.collaborator(repository, self.login)

    def read(self):
        direct = f"{self.repository_path}/collaborators?affiliation=direct"
        found = self.listed(direct, "login", self.login)
        return found and {"read": "pull", "write": "push"}.get(
            found["role_name"], found["role_name"]
        )

    def status(self):
        return {"repository": self.repository_name, "username": self.login, "permission": "push"}


CASES = (Collaborator,)
