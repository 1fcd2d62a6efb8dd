"""The parts of a repository. Each has three values, as a thing's setting has.

`spec` is the part's field for one of them, and `held` reads the same from the repository's entry in
the state. `change` gives the requests, below the repository's path, with which a person sets one.
"""

from tests.e2e.model.things.thing import find

# Defined by hand before a script begins.
PROPERTY = "cost-centre"


class CustomProperties:
    field, writes, values = "customProperties", "/properties/values", ("red", "green", "")

    def spec(self, value):
        return {PROPERTY: value}

    def held(self, entry):
        return entry["custom_properties"].get(PROPERTY, "")

    def change(self, value, read):
        listed = [{"property_name": PROPERTY, "value": value or None}]
        yield "PATCH", self.writes, {"properties": listed}


class Security:
    """Push protection needs scanning, so the two go on and off in order."""

    field, writes = "security", ""
    values = ((True, True), (False, False), (True, False))
    features = ("secret_scanning", "secret_scanning_push_protection")

    def spec(self, value):
        return dict(zip(("secretScanning", "secretScanningPushProtection"), value, strict=True))

    def held(self, entry):
        return tuple(each in entry["security"] for each in self.features)

    def change(self, value, read):
        states = ({"status": "enabled" if on else "disabled"} for on in value)
        yield "PATCH", "", {"security_and_analysis": dict(zip(self.features, states, strict=True))}


class Actions:
    field, writes = "actions", "/actions/permissions(/access)?"
    values = (("local_only", "organization"), ("all", "none"), ("all", "organization"))

    def spec(self, value):
        return {"enabled": True, "allowedActions": value[0], "accessLevel": value[1]}

    def held(self, entry):
        return entry["actions"]["allowed_actions"], entry["actions"]["access_level"]

    def change(self, value, read):
        yield "PUT", "/actions/permissions", {"enabled": True, "allowed_actions": value[0]}
        yield "PUT", "/actions/permissions/access", {"access_level": value[1]}


class Labels:
    field, writes, values = "labels", "/labels(/triage)?", ("aa0000", "00bb00", "0000cc")

    def spec(self, value):
        return [{"name": "triage", "color": value}]

    def held(self, entry):
        return find(entry, "labels", "triage", "color")

    def change(self, value, read):
        yield "DELETE", "/labels/triage"
        yield "POST", "/labels", {"name": "triage", "color": value}


class Autolinks:
    field, writes = "autolinks", r"/autolinks(/\d+)?"
    values = tuple(f"https://example.com/{each}/<num>" for each in ("one", "two", "three"))

    def spec(self, value):
        return [{"keyPrefix": "DOC-", "urlTemplate": value}]

    def held(self, entry):
        return find(entry, "autolinks", "DOC-", "url_template")

    def change(self, value, read):
        for each in read("/autolinks") or ():
            yield "DELETE", f"/autolinks/{each['id']}"
        yield "POST", "/autolinks", {"key_prefix": "DOC-", "url_template": value}


class Pages:
    """Whether the site is public, or None for no site."""

    field, writes, values = "pages", "/pages", (True, False, None)

    def spec(self, value):
        site = value is not None
        return {"enabled": site, "buildType": "workflow" if site else None, "public": value}

    def held(self, entry):
        return find(entry, "pages", "public")

    def change(self, value, read):
        yield "DELETE", "/pages"
        if value is not None:
            yield "POST", "/pages", {"build_type": "workflow"}
            yield "PUT", "/pages", {"public": value}


PARTS = {
    part.field: part() for part in (CustomProperties, Security, Actions, Labels, Autolinks, Pages)
}
