"""Custom properties as a person sets them in GitHub, and as manifests."""


def definition_path(github, name):
    return f"/orgs/{github.login}/properties/schema/{name}"


def define(github, name, *allowed, **fields):
    """A choice of one of `allowed`, or else free text."""
    kind = {"value_type": "single_select", "allowed_values": allowed} if allowed else {}
    github.rest("PUT", definition_path(github, name), {"value_type": "string", **kind, **fields})


def set_values(github, repository, **values):
    listed = [{"property_name": name, "value": value} for name, value in values.items()]
    path = f"/repos/{github.login}/{repository}/properties/values"
    github.rest("PATCH", path, {"properties": listed})


def values_of(github, repository):
    """Its own, without inherited defaults."""
    return github.state()["repositories"][repository]["custom_properties"]


def definition(new, name="tier", *allowed, **overrides):
    spec = {"providerConfigRef": new.provider_name, "name": name, "valueType": "string"}
    if allowed:
        spec |= {"valueType": "single_select", "allowedValues": [*allowed]}
    return new.object("GitHubCustomProperty", name, spec, **overrides)
