"""Which changes to a deploy key are dangerous. One that can write can do what an admin can."""

from controller.lifecycle.risks import Risks, existing, grants_admin, harmless, set_to, when

_WRITES = grants_admin("whoever holds the key can push")

RISKS = Risks(
    {
        "readOnly": set_to(False, _WRITES),
        "key": existing(when(lambda edit: not edit.spec.read_only, _WRITES)),
        **harmless("title"),
    }
)
