"""Where Actions secrets are."""

from controller.kinds.shared.actions.remote import Store

SECRETS = Store("secrets", page_size=100)
