from tests.kinds.case import Case


class Organization(Case):
    id = "organization"
    kind = "GitHubOrganization"
    finalizer = "organization-finalizer"
    permanent = True
    updated, available = "OrganizationUpdated", "OrganizationAvailable"
    created = updated
    setting, declared, other = "description", "We make anvils", "We make rockets"

    def describe(self):
        self.path = f"/orgs/{self.github.login}"
        return self.new.organization_settings(description=self.declared)

    def read(self):
        return self.field("description")

    def put(self, value):
        self.github.rest("PATCH", self.path, {"description": value})

    def status(self):
        return {"organizationID": self.field("id"), "twoFactorRequirementEnabled": False}


CASES = (Organization,)
