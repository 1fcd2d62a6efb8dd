"""The parts of a repository that GitHub keeps behind routes of their own, each in its own file."""

from controller.kinds.repository.parts.part import AnyPart

# Their changes are sent in this order, after those of the repository's own settings.
PARTS: tuple[AnyPart, ...] = ()
