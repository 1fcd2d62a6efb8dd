"""Which changes to a definition can take repositories out of a ruleset that selects by it."""

from controller.kinds.shared.properties.definitions import REPO_ACTORS_TOO
from controller.lifecycle.risks import (
    Risks,
    changed_to,
    existing,
    harmless,
    maybe,
    weakens,
    when,
)

_MOVES = maybe(weakens("repositories that inherit the default may leave a ruleset"))

RISKS = Risks(
    {
        "valuesEditableBy": changed_to(
            REPO_ACTORS_TOO, weakens("a repository's admins can take it out of a ruleset")
        ),
        "required": changed_to(False, _MOVES),
        # Also a first default, which a ruleset may exclude.
        "defaultValue": existing(when(lambda _: True, _MOVES)),
        # No value goes while a repository has it.
        **harmless("valueType", "description", "allowedValues", "requireExplicitValues"),
    }
)
