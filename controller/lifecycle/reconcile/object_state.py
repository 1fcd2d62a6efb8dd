"""What is remembered of an object between passes. Losing it costs time, and never correctness."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from controller.api.base import AnyObject, Status
from controller.lifecycle.change import Change, Verb

NEVER = float("-inf")
# A second try tells an ignored change from one that somebody undid at once.
SENDS_BEFORE_GIVING_UP = 2


class _Sent(NamedTuple):
    times: int
    at: float


class Triage(NamedTuple):
    """The changes that a diff asks for, by what became of sending them before."""

    due: list[Change]
    # Sent so recently that GitHub's reads may not show them yet.
    lagging: list[Change]
    ignored: list[Change]


@dataclass(slots=True)
class ObjectState:
    # When something last happened that only a newer read of GitHub can answer.
    refresh_after: float | None = None
    # The same for a webhook, which is neither urgent nor work that must be done.
    webhook_at: float | None = None
    # When the next drift check is, and when the last one was made.
    due_at: float | None = None
    checked_at: float | None = None
    # When the last pass began, and whether it ended in an error that is being retried.
    tried_at: float = NEVER
    failing: bool = False
    # The generation and request token being served, and whether that is still unfinished.
    serving: tuple[int, str] | None = None
    requested: bool = False
    # Whether the last pass ended waiting for something else to change.
    waiting: bool = False
    # Since when GitHub has kept answering 404.
    missing_since: float | None = None
    # What has been written to GitHub since Ready last said so.
    wrote: Verb | None = None
    created_at: float = NEVER
    create_attempted_at: float | None = None
    # A status that the API server has not taken, or has taken only in part.
    unstored: Status | None = None
    _sent: dict[str, _Sent] | None = None

    @property
    def news_at(self) -> float | None:
        """What reads have to be newer than."""
        return max(filter(None, (self.refresh_after, self.webhook_at)), default=None)

    def note_request(self, obj: AnyObject) -> None:
        token = obj.metadata.annotations.requested_at
        serving = obj.metadata.generation, token
        new_token = bool(token) and token != obj.status.last_handled_reconcile_at
        if serving != self.serving and (new_token or not obj.generation_observed):
            self.requested, self._sent = True, None
        self.serving = serving

    def note_sent(self, change: Change, moment: float) -> None:
        sent = self._sent = self._sent or {}
        for effect in change.effects:
            sent[effect] = _Sent(sent.get(effect, _Sent(0, NEVER)).times + 1, moment)
        if change.verb is Verb.CREATE:
            self.created_at = moment
        if self.wrote is not Verb.CREATE:
            self.wrote = change.verb

    def forget_sent(self) -> None:
        self._sent, self.created_at = None, NEVER

    def lagging_for(self, moment: float) -> float:
        latest = max((sent.at for sent in (self._sent or {}).values()), default=NEVER)
        return moment - max(latest, self.created_at)

    def triage(self, changes: Sequence[Change], moment: float, window: float) -> Triage:
        """Also forgets each earlier change that is no longer asked for, since it has worked."""
        wanted = {effect for change in changes for effect in change.effects}
        sent = {effect: each for effect, each in (self._sent or {}).items() if effect in wanted}
        self._sent = sent or None
        triage = Triage([], [], [])
        for change in changes:
            times, at = min(sent.get(effect, _Sent(0, NEVER)) for effect in change.effects)
            if change.verb is Verb.CREATE:
                at = max(at, self.created_at)
            if moment < at + window:
                triage.lagging.append(change)
            elif times >= SENDS_BEFORE_GIVING_UP:
                triage.ignored.append(change)
            else:
                triage.due.append(change)
                continue
            if change.reobserve_after:
                break
        return triage


class ObjectStates:
    """One memory for each object in the cache, dropped when the object leaves it."""

    def __init__(self) -> None:
        self._by_uid: dict[str, ObjectState] = {}

    def of(self, obj: AnyObject) -> ObjectState:
        state = self._by_uid.get(obj.metadata.uid)
        if state is None:
            state = self._by_uid[obj.metadata.uid] = ObjectState()
        return state

    def peek(self, obj: AnyObject) -> ObjectState | None:
        return self._by_uid.get(obj.metadata.uid)

    def drop(self, obj: AnyObject) -> None:
        self._by_uid.pop(obj.metadata.uid, None)
