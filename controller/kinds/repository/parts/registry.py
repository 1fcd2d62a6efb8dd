"""Every part of a repository."""

from controller.kinds.repository.parts.part import AnyPart

# Their changes are sent in this order, after those of the repository's own settings.
PARTS: tuple[AnyPart, ...] = ()
