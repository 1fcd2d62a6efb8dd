"""Tells whether GitHub still holds a value that it never shows again.

Status stands in for the value: a keyed digest says whether the source has changed, and GitHub's
last-change time whether somebody else has written it. Both are recorded only after an upload.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from controller.lifecycle.cluster import Source
from controller.lifecycle.decide.conditions import stamp

# How far the time that GitHub gives an upload may be from the time on its answer.
SLACK = timedelta(seconds=2)


class Upload(NamedTuple):
    """What status records of the last upload. All of it is empty before the first."""

    digest: str
    # UID and version of the Secret, and the key in it.
    source: tuple[str, str, str]
    # The time on GitHub's answer, and the last-change time that it has shown since.
    answered_at: str
    shown_at: str

    def holds(self, source: Source, updated_at: datetime) -> bool:
        """Whether what GitHub last changed at this time is the source's present value."""
        return self._is_of(source) and not self._overwritten(updated_at)

    def time_fields(self, updated_at: datetime) -> dict[str, str]:
        """The status field for `shown_at`. None while GitHub shows an earlier upload's time."""
        earliest = datetime.fromisoformat(self.answered_at) - SLACK
        lags = updated_at < earliest or stamp(updated_at) < self.shown_at
        return {} if lags else {"remote_updated_at": stamp(updated_at)}

    def _is_of(self, source: Source) -> bool:
        # A new credential changes every digest, but the source's version still tells.
        unchanged = self.source == (source.uid, source.resource_version, source.key)
        return self.digest == source.digest or (bool(self.digest) and unchanged)

    def _overwritten(self, updated_at: datetime) -> bool:
        """Whether somebody else may have written it since."""
        if not self.answered_at:
            return True
        uploaded = datetime.fromisoformat(self.answered_at)
        if not self.shown_at:
            return updated_at > uploaded + SLACK
        recorded = datetime.fromisoformat(self.shown_at)
        return updated_at.replace(microsecond=0) > max(recorded, uploaded)
