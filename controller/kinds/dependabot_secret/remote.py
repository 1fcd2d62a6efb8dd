"""Where Dependabot secrets are."""

from controller.kinds.shared.actions.remote import Store

# An upload has long refused repository IDs that are numbers, and takes text on every host.
SECRETS = Store("secrets", page_size=100, service="dependabot", ids_as_text=True)
