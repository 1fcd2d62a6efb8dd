"""The list of security configurations. GitHub pages it by cursor, and this gives one page."""

from sandbox.github.call import Answer, Call
from sandbox.github.router import ORG, route


@route("GET", ORG + "/code-security/configurations", "organization_administration")
def list_configurations(call: Call) -> Answer:
    own = ((name, "organization") for name in call.org.settings.security_configurations)
    listed = enumerate((("GitHub recommended", "global"), *own), 17)
    return Answer(200, [{"id": n, "name": name, "target_type": at} for n, (name, at) in listed])
