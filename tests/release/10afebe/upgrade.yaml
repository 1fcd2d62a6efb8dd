# Recorded by tests/release/record.py. Do not edit.
afterDriftCheck:
  GitHubProviderConfig default: CredentialsAvailable
  GitHubRepository api: RepositoryAvailable
  GitHubRepository ignored: ChangeNotApplied
  GitHubRepository observed: RepositoryAvailable
  GitHubRepository to-archive: RepositoryAvailable
  GitHubOrganizationMember dee: OrganizationMembershipAvailable
  GitHubOrganizationMember invited: InvitationPending
  GitHubTeam drifted: DriftDetected
  GitHubTeam ignored-team: ChangeNotApplied
  GitHubTeam on-call: TeamAvailable
  GitHubTeam platform: TeamAvailable
  GitHubTeam suspended: ReconciliationSuspended
  GitHubTeamMembership platform-ada: TeamMembershipAvailable
  GitHubRepositoryTeamAccess api-crew: AccessAvailable
  GitHubRepositoryTeamAccess api-platform: AccessAvailable
  GitHubRepositoryCollaborator api-bob: AccessAvailable
  GitHubRepositoryCollaborator api-cy: AccessAvailable
  GitHubRepositoryCollaborator api-invited: InvitationPending
  GitHubRepositoryRuleset ignored-ruleset: ChangeNotApplied
  GitHubRepositoryRuleset main: RulesetAvailable
  GitHubEnvironment ignored-environment: ChangeNotApplied
  GitHubEnvironment production: EnvironmentAvailable
  GitHubActionsSecret of-environment: SecretAvailable
  GitHubActionsSecret of-organization: SecretAvailable
  GitHubActionsSecret of-repository: SecretAvailable
  GitHubActionsSecret waiting: SourceUnavailable
  GitHubActionsVariable of-environment: VariableAvailable
  GitHubActionsVariable of-organization: VariableAvailable
  GitHubActionsVariable of-repository: VariableAvailable
statusWhenDegraded:
  exit: 1
  json:
    healthy: false
    stale: false
    observedGeneration: 2
    conditions:
      Healthy: {type: Healthy, status: 'False', reason: NotDegradedWithinTolerance, message: <words>, lastTransitionTime: <words>, observedGeneration: 2}
      Converged: {type: Converged, status: 'False', reason: ChangesPending, message: <words>, lastTransitionTime: <words>, observedGeneration: 2}
      Upgradeable: {type: Upgradeable, status: 'True', reason: NoDeletionInProgress, message: <words>, lastTransitionTime: <words>, observedGeneration: 2}
    checks:
      WatchesCurrent: {name: WatchesCurrent, passing: true}
      CredentialsAccepted: {name: CredentialsAccepted, passing: true}
      GitHubReachable: {name: GitHubReachable, passing: true}
      QuotaAvailable: {name: QuotaAvailable, passing: true}
      DriftChecksCurrent: {name: DriftChecksCurrent, passing: true}
      DegradedWithinTolerance: {name: DegradedWithinTolerance, passing: false, message: <words>}
      DeletionsProgressing: {name: DeletionsProgressing, passing: true}
      CRDsCurrent: {name: CRDsCurrent, passing: true}
    objects:
      GitHubActionsSecret: {Provisioning: 1, Ready: 3}
      GitHubActionsVariable: {Ready: 3}
      GitHubEnvironment: {Degraded: 1, Ready: 1}
      GitHubOrganizationMember: {Provisioning: 1, Ready: 1}
      GitHubProviderConfig: {Ready: 1}
      GitHubRepository: {Degraded: 1, Ready: 3}
      GitHubRepositoryCollaborator: {Provisioning: 1, Ready: 2}
      GitHubRepositoryRuleset: {Degraded: 1, Ready: 1}
      GitHubRepositoryTeamAccess: {Ready: 2}
      GitHubTeam: {Degraded: 2, Ready: 2, Suspended: 1}
      GitHubTeamMembership: {Ready: 1}
    drifted: {GitHubTeam: 1}
    notReady:
      ignored-environment: {kind: GitHubEnvironment, namespace: default, name: ignored-environment, phase: Degraded, reason: ChangeNotApplied, message: <words>}
      ignored: {kind: GitHubRepository, namespace: default, name: ignored, phase: Degraded, reason: ChangeNotApplied, message: <words>}
      ignored-ruleset: {kind: GitHubRepositoryRuleset, namespace: default, name: ignored-ruleset, phase: Degraded, reason: ChangeNotApplied, message: <words>}
      drifted: {kind: GitHubTeam, namespace: default, name: drifted, phase: Degraded, reason: DriftDetected, message: <words>}
      ignored-team: {kind: GitHubTeam, namespace: default, name: ignored-team, phase: Degraded, reason: ChangeNotApplied, message: <words>}
      waiting: {kind: GitHubActionsSecret, namespace: default, name: waiting, phase: Provisioning, reason: SourceUnavailable, message: <words>}
      invited: {kind: GitHubOrganizationMember, namespace: default, name: invited, phase: Provisioning, reason: InvitationPending, message: <words>}
      api-invited:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: api-invited
        phase: Provisioning
        reason: InvitationPending
        message: <words>
      suspended: {kind: GitHubTeam, namespace: default, name: suspended, phase: Suspended, reason: ReconciliationSuspended, message: <words>}
    quotas: {core: {provider: default, resource: core, limit: 1000000, remaining: int, resetsAt: <words>}}
    lastSuccessfulReconcile: <words>
    updatedAt: <words>
    staleAfter: <words>
    version: <words>
routes:
  GET /healthz: 200
  GET /readyz: 200
  GET /readyz?verbose: 200
  POST /webhook, signed: 202
  POST /webhook, signed but no event: 400
  POST /webhook, unsigned: 401
afterChanges:
  GitHubRepository api: [RepositoryUpdated, github.k8sready.com/repository-finalizer]
  GitHubRepository new: [RepositoryCreated, github.k8sready.com/repository-finalizer]
  GitHubOrganizationMember dee: [OrganizationMembershipUpdated, github.k8sready.com/organization-member-finalizer]
  GitHubOrganizationMember new: [OrganizationMembershipConfigured, github.k8sready.com/organization-member-finalizer]
  GitHubTeam new: [TeamCreated, github.k8sready.com/team-finalizer]
  GitHubTeam on-call: [TeamUpdated, github.k8sready.com/team-finalizer]
  GitHubTeamMembership new: [TeamMembershipConfigured, github.k8sready.com/team-membership-finalizer]
  GitHubTeamMembership platform-ada: [TeamMembershipUpdated, github.k8sready.com/team-membership-finalizer]
  GitHubRepositoryTeamAccess api-platform: [AccessUpdated, github.k8sready.com/team-access-finalizer]
  GitHubRepositoryTeamAccess new: [AccessConfigured, github.k8sready.com/team-access-finalizer]
  GitHubRepositoryCollaborator api-bob: [AccessUpdated, github.k8sready.com/collaborator-finalizer]
  GitHubRepositoryCollaborator new: [AccessConfigured, github.k8sready.com/collaborator-finalizer]
  GitHubRepositoryRuleset main: [RulesetUpdated, github.k8sready.com/repository-ruleset-finalizer]
  GitHubRepositoryRuleset new: [RulesetCreated, github.k8sready.com/repository-ruleset-finalizer]
  GitHubEnvironment new: [EnvironmentCreated, github.k8sready.com/environment-finalizer]
  GitHubEnvironment production: [EnvironmentUpdated, github.k8sready.com/environment-finalizer]
  GitHubActionsSecret new: [SecretCreated, github.k8sready.com/actions-secret-finalizer]
  GitHubActionsSecret of-repository: [SecretUpdated, github.k8sready.com/actions-secret-finalizer]
  GitHubActionsVariable new: [VariableCreated, github.k8sready.com/actions-variable-finalizer]
  GitHubActionsVariable of-repository: [VariableUpdated, github.k8sready.com/actions-variable-finalizer]
metrics:
  rest_client_requests_total: {type: counter, labels: [code, host, method]}
  github_platform_operator_github_api_requests_total: {type: counter, labels: [method, status_code]}
  github_platform_operator_github_api_request_duration_seconds: {type: histogram, labels: [method]}
  github_platform_operator_github_api_transport_errors_total: {type: counter, labels: [method]}
  github_platform_operator_github_rate_limit_events_total: {type: counter, labels: [kind]}
  github_platform_operator_github_rate_limit_limit: {type: gauge, labels: [resource]}
  github_platform_operator_github_rate_limit_remaining: {type: gauge, labels: [resource]}
  github_platform_operator_github_rate_limit_reset_timestamp_seconds: {type: gauge, labels: [resource]}
  github_platform_operator_github_rate_limit_blocked_until_timestamp_seconds: {type: gauge, labels: []}
  github_platform_operator_drift_interval_stretch_ratio: {type: gauge, labels: []}
  process_virtual_memory_bytes: {type: gauge, labels: []}
  process_resident_memory_bytes: {type: gauge, labels: []}
  process_start_time_seconds: {type: gauge, labels: []}
  process_cpu_seconds_total: {type: counter, labels: []}
  process_open_fds: {type: gauge, labels: []}
  process_max_fds: {type: gauge, labels: []}
  controller_runtime_reconcile_total: {type: counter, labels: [controller, result], result: [error, requeue, requeue_after, success]}
  controller_runtime_reconcile_errors_total: {type: counter, labels: [controller]}
  controller_runtime_terminal_reconcile_errors_total: {type: counter, labels: [controller]}
  controller_runtime_reconcile_panics_total: {type: counter, labels: [controller]}
  controller_runtime_reconcile_timeouts_total: {type: counter, labels: [controller]}
  controller_runtime_reconcile_time_seconds: {type: histogram, labels: [controller]}
  controller_runtime_active_workers: {type: gauge, labels: [controller]}
  controller_runtime_max_concurrent_reconciles: {type: gauge, labels: [controller]}
  workqueue_depth: {type: gauge, labels: [controller, name, priority]}
  workqueue_adds_total: {type: counter, labels: [controller, name]}
  workqueue_retries_total: {type: counter, labels: [controller, name]}
  workqueue_queue_duration_seconds: {type: histogram, labels: [controller, name]}
  workqueue_work_duration_seconds: {type: histogram, labels: [controller, name]}
  workqueue_unfinished_work_seconds: {type: gauge, labels: [controller, name]}
  workqueue_longest_running_processor_seconds: {type: gauge, labels: [controller, name]}
  leader_election_master_status: {type: gauge, labels: [name]}
  github_platform_operator_asyncio_tasks: {type: gauge, labels: []}
  github_platform_operator_event_loop_lag_seconds: {type: histogram, labels: []}
  github_platform_operator_changes_total: {type: counter, labels: [cause, kind], cause: [drift, edit]}
  github_platform_operator_build_info: {type: gauge, labels: [version]}
  github_platform_operator_objects: {type: gauge, labels: [kind, phase], phase: [Degraded, Deleting, Provisioning, Ready, Suspended]}
  github_platform_operator_drifted_objects: {type: gauge, labels: [kind]}
  github_platform_operator_condition: {type: gauge, labels: [condition], condition: [Converged, Healthy, Upgradeable]}
  github_platform_operator_health_check:
    type: gauge
    labels: [check]
    check:
    - CRDsCurrent
    - CredentialsAccepted
    - DegradedWithinTolerance
    - DeletionsProgressing
    - DriftChecksCurrent
    - GitHubReachable
    - QuotaAvailable
    - WatchesCurrent
  github_platform_operator_health_check_ignored:
    type: gauge
    labels: [check]
    check:
    - CRDsCurrent
    - CredentialsAccepted
    - DegradedWithinTolerance
    - DeletionsProgressing
    - DriftChecksCurrent
    - GitHubReachable
    - QuotaAvailable
    - WatchesCurrent
  github_platform_operator_last_successful_reconcile_timestamp_seconds: {type: gauge, labels: []}
  github_platform_operator_webhook_deliveries_total: {type: counter, labels: [result], result: [accepted, dropped, ignored, refused, relayed]}
deletion:
- '/invitations/invitee: gone'
- '/members/dee: gone'
- '/repositories/api/collaborators/cy: gone'
- '/repositories/api/environments/prod/eu west/secrets/ENVIRONMENT_SECRET: gone'
- '/repositories/api/environments/prod/eu west/variables/ENVIRONMENT_VARIABLE: gone'
- '/repositories/api/environments/staging: gone'
- '/repositories/api/invitations/contractor: gone'
- '/repositories/api/rulesets/Renamed: gone'
- '/repositories/api/secrets/REPOSITORY_SECRET: gone'
- '/repositories/api/teams/ship_it-crew: gone'
- '/repositories/api/variables/REPOSITORY_VARIABLE: gone'
- '/repositories/ignored: gone'
- '/repositories/new: gone'
- '/repositories/to-archive/archived: True'
- '/secrets/ORGANIZATION_SECRET: gone'
- '/teams/on-call: gone'
- '/teams/platform/members/ada: gone'
- '/teams/ship_it-crew/repositories/api: gone'
- '/variables/ORGANIZATION_VARIABLE: gone'
statusWhenEmpty:
  exit: 0
  json:
    healthy: true
    stale: false
    observedGeneration: 3
    conditions:
      Healthy: {type: Healthy, status: 'True', reason: ChecksPass, message: <words>, lastTransitionTime: <words>, observedGeneration: 3}
      Converged: {type: Converged, status: 'True', reason: Applied, message: <words>, lastTransitionTime: <words>, observedGeneration: 3}
      Upgradeable: {type: Upgradeable, status: 'True', reason: NoDeletionInProgress, message: <words>, lastTransitionTime: <words>, observedGeneration: 3}
    convergedRevision: empty
    checks:
      WatchesCurrent: {name: WatchesCurrent, passing: true}
      CredentialsAccepted: {name: CredentialsAccepted, passing: true}
      GitHubReachable: {name: GitHubReachable, passing: true}
      QuotaAvailable: {name: QuotaAvailable, passing: true}
      DriftChecksCurrent: {name: DriftChecksCurrent, passing: true}
      DegradedWithinTolerance: {name: DegradedWithinTolerance, passing: true}
      DeletionsProgressing: {name: DeletionsProgressing, passing: true}
      CRDsCurrent: {name: CRDsCurrent, passing: true}
    lastSuccessfulReconcile: <words>
    updatedAt: <words>
    staleAfter: <words>
    version: <words>
leases: [8e4b4b51.k8sready.com]
exitOnSigterm: 0
