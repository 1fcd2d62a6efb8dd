"""What a test needs to know about a kind. Each folder here has a `case.py` with its `CASES`."""

from tests.support.manifests import name_of
from tests.support.waiting import becomes
from tests.support.world import reason


class Case:
    """One object of a kind, its parents, and one setting that stands for its whole spec.

    The setting is `declared` at first. Tests move it to `other`: in the spec for an edit, and in
    GitHub for drift. A kind with nothing to set has no `setting`.
    """

    id: str
    kind: str
    finalizer: str
    destructive_policy: str
    created: str  # the Ready reasons
    updated: str
    available: str
    setting: str | None
    declared: object
    other: object
    parent_kind = "GitHubProviderConfig"
    readable = True  # False: GitHub never gives the setting back, so adoption has to overwrite it
    # It is never created or deleted, and has no deletion policy: see `tests.support.cases`.
    permanent = False

    def __init__(self, world):
        self.world = world
        self.github = world.github
        self.new = world.new
        self.parents = []
        self.manifest = self.describe()

    # What each kind supplies

    def describe(self):
        """Return the manifest, and list in `parents` what it needs, in order."""
        raise NotImplementedError

    def read(self):
        """The setting as GitHub has it, or None if the thing is absent."""
        raise NotImplementedError

    def put(self, value):
        """Create or change the thing directly in GitHub."""
        raise NotImplementedError

    def status(self):
        """The kind's own status fields, as they should be once `declared` is applied."""
        raise NotImplementedError

    def remove(self):
        """Remove the thing directly in GitHub."""
        self.github.rest("DELETE", self.path)

    def put_namesake(self):
        """Put somebody else's thing of the same name in a parent that has taken this one's name."""
        self.put(self.other if self.setting else self.declared)

    def edit(self, value):
        self.world.edit(self.manifest, **{self.setting: value})

    # What tests call

    @property
    def parent(self):
        return [self.world.provider, *(p for p in self.parents if p["kind"] == self.parent_kind)][
            -1
        ]

    def drift(self):
        """Change the thing behind the operator's back: its setting, or else its existence."""
        if self.setting:
            self.put(self.other)
        else:
            self.remove()

    def prepare(self):
        if self.parents:
            self.world.establish(*self.parents)

    @property
    def destructive(self):
        """The fields that make deleting the object remove the thing, if any can."""
        return {} if self.permanent else {"deletionPolicy": self.destructive_policy}

    def apply(self, **spec):
        self.manifest["spec"] |= spec
        return self.world.apply(self.manifest)

    def create(self, **spec):
        """Parents, then the object. Returns once the operator has created the thing."""
        self.prepare()
        self.apply(**spec)
        return self.reports(self.created)

    def reports(self, *reasons):
        expected = " or ".join(reasons)
        return self.world.wait(self.manifest, lambda obj: reason(obj) in reasons, expected)

    def settled(self):
        return self.reports(self.created, self.updated, self.available)

    def shows(self, value):
        """Wait until GitHub has this value. None: until the thing is absent."""
        becomes(self.read, value)

    # For the kinds' own use

    def add_repository(self):
        # Public, so that rulesets and environments work on a free plan.
        repository = self.new.repository(self.github.name("parent"), visibility="public")
        self.repository_name = repository["spec"]["name"]
        self.repository_path = f"/repos/{self.github.login}/{self.repository_name}"
        self.github.remove_afterwards(self.repository_path)
        self.parents.append(repository)
        return repository

    def add_team(self):
        self.team_slug = self.github.name("crew")
        team = self.new.team(self.team_slug)
        self.team_object = name_of(team)
        self.team_path = f"/orgs/{self.github.login}/teams/{self.team_slug}"
        self.github.remove_afterwards(self.team_path)
        self.parents.append(team)
        return team

    def field(self, name):
        found = self.github.find(self.path)
        return found and found[name]

    def listed(self, path, key, wanted):
        """The item of a list whose `key` is `wanted`, or None."""
        return next((item for item in self.github.find(path) or [] if item[key] == wanted), None)
