"""Everything that can go wrong with GitHub. No message holds a credential or a secret value.

GitHubError
├── Paused            not now; `seconds` says when
│   ├── RateLimited   GitHub said so
│   └── Paced         we said so, to stay under its limits
│       └── Queued    until it is woken; `seconds` is the least that its whole wait will be
├── Unavailable       no usable answer; worth another try
│   └── Undecodable   it is JSON, but not in the shape that we expect
├── Busy              GitHub is still finishing an earlier operation
├── Unauthorized      the credential is refused
│   └── WrongAccount  GitHub accepts it, but it is not for this organisation
├── Misconfigured     the address, token, key or CA bundle cannot be used at all
├── SealingFailed
└── Refused           a clear no, which a retry will not change
    ├── NotFound      also what GitHub says of things that a credential may not see
    ├── Moved
    ├── Archived
    ├── FeatureOff    a 422 to a read
    └── AccessLost    something is not visible, and nothing proves that it is gone
"""


class GitHubError(Exception):
    pass


class Paused(GitHubError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class RateLimited(Paused):
    pass


class Paced(Paused):
    pass


class Queued(Paced):
    pass


class Unavailable(GitHubError):
    def __init__(self, message: str, *, retry_now: bool = True) -> None:
        super().__init__(message)
        self.retry_now = retry_now


class Undecodable(Unavailable):
    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        # Where in the answer, such as `$[0].id`. It holds nothing of what the answer says.
        self.field = field


class Busy(GitHubError):
    def __init__(self, message: str, *, presumed: bool = False) -> None:
        super().__init__(message)
        # GitHub has only answered 409, which on some routes is a lasting refusal.
        self.presumed = presumed


class Unauthorized(GitHubError):
    pass


class WrongAccount(Unauthorized):
    pass


class Misconfigured(GitHubError):
    pass


class SealingFailed(GitHubError):
    pass


class Refused(GitHubError):
    pass


class NotFound(Refused):
    pass


class Moved(Refused):
    pass


class Archived(Refused):
    pass


class FeatureOff(Refused):
    pass


class AccessLost(Refused):
    pass
