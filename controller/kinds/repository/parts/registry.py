"""Every part of a repository."""

from controller.kinds.repository.parts.actions import PART as ACTIONS
from controller.kinds.repository.parts.autolinks.part import PART as AUTOLINKS
from controller.kinds.repository.parts.custom_properties.part import PART as CUSTOM_PROPERTIES
from controller.kinds.repository.parts.labels.part import PART as LABELS
from controller.kinds.repository.parts.pages.part import PART as PAGES
from controller.kinds.repository.parts.part import AnyPart
from controller.kinds.repository.parts.security.part import PART as SECURITY

# Their changes are sent in this order, after those of the repository's own settings.
PARTS: tuple[AnyPart, ...] = (
    # First, since rulesets select by them.
    CUSTOM_PROPERTIES,
    SECURITY,
    ACTIONS,
    LABELS,
    AUTOLINKS,
    # Last, since GitHub answers 409 during a deployment, and that ends the reconcile.
    PAGES,
)
