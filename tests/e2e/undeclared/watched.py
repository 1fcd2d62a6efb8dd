"""A repository whose undeclared collaborators are watched, and the verbs of these tests."""

from tests.e2e.safety.test_removal_limits import limit


def findings(stored):
    return stored["status"].get("undeclared", {})


def found(world, obj, *names):
    """Wait until status reports exactly these."""

    def holds(stored):
        listed = [each["name"] for each in findings(stored).get("items", ())]
        return "count" in findings(stored) and sorted(listed) == sorted(names)

    return findings(world.wait(obj, holds, f"reporting {names}"))


def stages(world, obj, *expected):
    """Wait until the removals have these stages, in the order of their names."""

    def holds(stored):
        return [each["stage"] for each in findings(stored).get("removals", ())] == list(expected)

    return findings(world.wait(obj, holds, f"at {expected}"))


class Watched:
    def __init__(self, world, name="api", mode="Remove", **spec):
        self.world, self.name = world, name
        world.github.simulator.seed({"repositories": [name]}, world.github.org)
        self.manifest = world.new.repository(name, undeclared={"collaborators": mode}, **spec)
        self.path = f"/repos/{world.github.login}/{name}/collaborators"

    @classmethod
    def armed(cls, world, **limits):
        limit(world, **{"delay": "0s", **limits})
        watched = cls(world)
        world.establish(watched.manifest)
        return watched

    def grant(self, stem):
        """By hand, to a member."""
        login = self.world.github.member(stem)
        self.world.github.rest("PUT", f"{self.path}/{login}", {"permission": "push"})
        return login

    def declare(self, login, **spec):
        meta = f"{self.name}-{login}"
        return self.world.new.collaborator(self.manifest, login, meta=meta, **spec)

    def look(self):
        return findings(self.world.reconcile(self.manifest))

    def logins(self):
        listed = self.world.github.rest("GET", f"{self.path}?affiliation=direct")
        return {each["login"] for each in listed}
