"""The hooks of a repository or the organisation, for `spec.undeclared.webhooks`."""

from controller.github.state import Scope
from controller.kinds.webhook import discover, remote, settings
from controller.kinds.webhook.matching import Webhook
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Among, Clue, Inventory, Spared, Thing

_NO_WEBHOOK = Spared("it is a service's, and no plain webhook")


async def _find(search: Search) -> list[Thing]:
    return [_hook(search.scope, each.held) for each in await discover.find(search)]


def _hook(scope: Scope, hook: remote.Hook) -> Thing:
    def may_adopt(obj: Webhook) -> bool:
        if obj.status.has_identity and not obj.status.pending_create:
            return False
        return obj.spec.url == hook.config.url if obj.spec.url else settings.agree(obj.spec, hook)

    unsure = Clue(Among.SIBLINGS, _has_yet_to_tell, "it may have the URL in the Secret of {}")
    return Thing(
        # The rest of a URL may be a credential.
        name=hook.host,
        id=hook.id,
        clues=(Clue(Among.SIBLINGS, may_adopt), unsure),
        spared=None if hook.name == remote.WEB else _NO_WEBHOOK,
        removal=remote.remove(scope, hook),
    )


def _has_yet_to_tell(obj: Webhook) -> bool:
    return obj.spec.url_from is not None and not obj.status.has_identity


HOOKS = Inventory(collection="webhooks", noun="webhook to", find=_find)
