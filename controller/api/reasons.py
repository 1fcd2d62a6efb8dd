"""The closed sets that status draws on. Clients match on these names, so none may change."""

from enum import StrEnum


class Phase(StrEnum):
    PROVISIONING = "Provisioning"
    READY = "Ready"
    DEGRADED = "Degraded"
    SUSPENDED = "Suspended"
    DELETING = "Deleting"


class Reason(StrEnum):
    """Why Ready is False. Each model names its own reasons for True."""

    ACCESS_DENIED = "AccessDenied"
    ACCESS_LOST = "AccessLost"
    AWAITING_GITHUB = "AwaitingGitHub"
    BYPASS_ACTOR_UNAVAILABLE = "BypassActorUnavailable"
    CERTIFICATE_PENDING = "CertificatePending"
    CHANGE_NOT_APPLIED = "ChangeNotApplied"
    CHANGE_REFUSED = "ChangeRefused"
    CREDENTIALS_INVALID = "CredentialsInvalid"
    CREDENTIALS_REJECTED = "CredentialsRejected"
    CREDENTIALS_UNAVAILABLE = "CredentialsUnavailable"
    DEPENDENCY_UNAVAILABLE = "DependencyUnavailable"
    DRIFT_DETECTED = "DriftDetected"
    ENCRYPTION_FAILED = "EncryptionFailed"
    ENVIRONMENT_IN_USE = "EnvironmentInUse"
    INVALID_DESIRED_STATE = "InvalidDesiredState"
    INVITATION_DECLINED = "InvitationDeclined"
    INVITATION_EXPIRED = "InvitationExpired"
    INVITATION_FAILED = "InvitationFailed"
    INVITATION_PENDING = "InvitationPending"
    NAME_TAKEN = "NameTaken"
    OWNERSHIP_CONFLICT = "OwnershipConflict"
    PERMISSION_MISSING = "PermissionMissing"
    POLICY_CONFLICT = "PolicyConflict"
    PROVIDER_CHANGED = "ProviderChanged"
    PROVIDER_IN_USE = "ProviderInUse"
    RATE_LIMITED = "RateLimited"
    RECONCILIATION_FAILED = "ReconciliationFailed"
    RECONCILIATION_SUSPENDED = "ReconciliationSuspended"
    REMOVAL_HELD = "RemovalHeld"
    REMOVAL_PENDING = "RemovalPending"
    REPOSITORY_ARCHIVED = "RepositoryArchived"
    REPOSITORY_IN_USE = "RepositoryInUse"
    REPOSITORY_MISSING = "RepositoryMissing"
    REPOSITORY_TRANSFERRED = "RepositoryTransferred"
    REPOSITORY_UNAVAILABLE = "RepositoryUnavailable"
    ROLLING_OUT = "RollingOut"
    ROLLOUT_HALTED = "RolloutHalted"
    SOURCE_UNAVAILABLE = "SourceUnavailable"
    TEAM_IN_USE = "TeamInUse"
    USER_ABSENT = "UserAbsent"


# Not Ready, though the operator has done all that the spec asks of it.
APPLIED = (Reason.INVITATION_PENDING, Reason.DRIFT_DETECTED, Reason.CERTIFICATE_PENDING)

# A removal waits by design, which is no fault of the object's.
REMOVAL_WAITS = (Reason.REMOVAL_PENDING, Reason.REMOVAL_HELD)
# A deletion, or archiving, waits for other objects.
IN_USE = (
    Reason.ENVIRONMENT_IN_USE,
    Reason.PROVIDER_IN_USE,
    Reason.REPOSITORY_IN_USE,
    Reason.TEAM_IN_USE,
)

READY = "Ready"
RECONCILING = "Reconciling"
STALLED = "Stalled"

# The Stalled condition's reason when the only thing final about a failure is that time ran out.
PROVISIONING_TIMEOUT = "ProvisioningTimeout"
