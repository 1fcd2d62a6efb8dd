# Recorded by tests/release/record.py. Do not edit.
- kind: Secret
  apiVersion: v1
  metadata: {name: github, namespace: default, uid: bd704ec1-c2e5-4f34-b1d0-c7be6a4228c2, creationTimestamp: '2026-12-26T12:02:55Z'}
  data: {token: bm90LWEtcmVhbC10b2tlbg==, webhook: bm90LWEtcmVhbC1zZWNyZXQ=}
  type: Opaque
- kind: Secret
  apiVersion: v1
  metadata: {name: values, namespace: default, uid: 33bdd9f1-5ba5-4967-a5c4-787cbbf683f8, creationTimestamp: '2026-12-26T12:02:55Z'}
  data: {one: Zmlyc3QgdmFsdWU=, two: c2Vjb25kIHZhbHVlCg==}
  type: Opaque
- kind: ConfigMap
  apiVersion: v1
  metadata: {name: values, namespace: default, uid: 6f1f3aac-b5b8-420a-b6bf-4dcffa531972, creationTimestamp: '2026-12-26T12:02:55Z'}
  data: {region: eu-west-1}
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubProviderConfig
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/provider-config-finalizer]
    generation: 1
    name: default
    uid: 6dde25d5-2d13-48c7-83cc-05dd97b41871
  spec:
    access: [{namespaces: [default]}]
    apiURL: http://127.0.0.1:0
    credentials: {secretRef: {key: token, name: github, namespace: default}}
    organization: acme
    suspended: false
    webhookSecretRef: {key: webhook, name: github, namespace: default}
  status:
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub accepts the credential
      observedGeneration: 1
      reason: CredentialsAvailable
      status: 'True'
      type: Ready
    observedGeneration: 1
    phase: Ready
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepository
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/repository-finalizer]
    generation: 1
    name: api
    namespace: default
    uid: 3bd4e07e-9789-4219-8ad9-239cf2508030
  spec:
    allowForking: false
    archived: false
    autoInit: true
    defaultBranch: main
    deleteBranchOnMerge: true
    deletionPolicy: Orphan
    description: Takes payments, naïvely
    features: {discussions: true, issues: true, projects: false, wiki: false}
    homepage: https://example.com
    isTemplate: true
    managementPolicy: Manage
    mergeOptions:
      allowAutoMerge: true
      allowMergeCommit: true
      allowRebaseMerge: false
      allowSquashMerge: true
      allowUpdateBranch: true
      mergeCommitMessage: PR_BODY
      mergeCommitTitle: PR_TITLE
      squashMergeCommitMessage: BLANK
      squashMergeCommitTitle: PR_TITLE
    name: api
    organization: acme
    providerConfigRef: default
    recreatePolicy: Never
    topics: [python, Payments]
    visibility: private
    vulnerabilityAlerts: true
    webCommitSignoffRequired: true
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: beac2057f5d43c66
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: RepositoryCreated
      status: 'True'
      type: Ready
    declaredName: api
    deleteBranchOnMerge: true
    description: Takes payments, naïvely
    features: {discussions: true, issues: true, projects: false, wiki: false}
    homepage: https://example.com
    isTemplate: true
    mergeOptions:
      allowAutoMerge: true
      allowMergeCommit: true
      allowRebaseMerge: false
      allowSquashMerge: true
      allowUpdateBranch: true
      mergeCommitMessage: PR_BODY
      mergeCommitTitle: PR_TITLE
      squashMergeCommitMessage: BLANK
      squashMergeCommitTitle: PR_TITLE
    name: api
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    repositoryId: 1017
    topics: [payments, python]
    url: https://github.invalid/acme/api
    visibility: private
    vulnerabilityAlerts: true
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepository
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/repository-finalizer]
    generation: 1
    name: to-archive
    namespace: default
    uid: 69d6697e-c31e-4ebd-892c-643ca831bc58
  spec:
    deletionPolicy: Archive
    name: to-archive
    providerConfigRef: default
    template: {includeAllBranches: true, owner: acme, repository: api}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: e8e5695b00dfe5a6
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: RepositoryCreated
      status: 'True'
      type: Ready
    declaredName: to-archive
    features: {discussions: false, issues: true, projects: true, wiki: true}
    mergeOptions:
      allowAutoMerge: false
      allowMergeCommit: true
      allowRebaseMerge: true
      allowSquashMerge: true
      allowUpdateBranch: false
      mergeCommitMessage: PR_TITLE
      mergeCommitTitle: MERGE_MESSAGE
      squashMergeCommitMessage: COMMIT_MESSAGES
      squashMergeCommitTitle: COMMIT_OR_PR_TITLE
    name: to-archive
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    repositoryId: 1018
    url: https://github.invalid/acme/to-archive
    visibility: private
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepository
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/repository-finalizer]
    generation: 2
    name: ignored
    namespace: default
    uid: 16ca8227-f723-4a75-a805-9f84ee243f92
  spec: {deletionPolicy: Delete, features: {wiki: false}, name: ignored, providerConfigRef: default, topics: [b, a]}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 57ae067f9848092b
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:02Z'
      message: 'GitHub accepted and did not apply: update repository ignored (features.wiki: true -> false); update repository ignored (topics: [] -> ["a","b"]). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:03:02Z'
      message: 'GitHub accepted and did not apply: update repository ignored (features.wiki: true -> false); update repository ignored (topics: [] -> ["a","b"]). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'True'
      type: Stalled
    declaredName: ignored
    features: {discussions: false, issues: true, projects: true, wiki: true}
    mergeOptions:
      allowAutoMerge: false
      allowMergeCommit: true
      allowRebaseMerge: true
      allowSquashMerge: true
      allowUpdateBranch: false
      mergeCommitMessage: PR_TITLE
      mergeCommitTitle: MERGE_MESSAGE
      squashMergeCommitMessage: COMMIT_MESSAGES
      squashMergeCommitTitle: COMMIT_OR_PR_TITLE
    name: ignored
    observedGeneration: 2
    organization: acme
    phase: Degraded
    providerConfigRef: default
    repositoryId: 1019
    unappliedChange: 4861c2bb2a8e550c
    url: https://github.invalid/acme/ignored
    visibility: private
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepository
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/repository-finalizer]
    generation: 1
    name: observed
    namespace: default
    uid: d295d75c-5a77-49bf-b3a9-ace4bc1d7232
  spec: {deletionPolicy: Delete, managementPolicy: Observe, name: legacy, providerConfigRef: default}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 0e778713c1b698fd
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: RepositoryAvailable
      status: 'True'
      type: Ready
    declaredName: legacy
    features: {discussions: false, issues: true, projects: true, wiki: true}
    mergeOptions:
      allowAutoMerge: false
      allowMergeCommit: true
      allowRebaseMerge: true
      allowSquashMerge: true
      allowUpdateBranch: false
      mergeCommitMessage: PR_TITLE
      mergeCommitTitle: MERGE_MESSAGE
      squashMergeCommitMessage: COMMIT_MESSAGES
      squashMergeCommitTitle: COMMIT_OR_PR_TITLE
    name: legacy
    observedGeneration: 1
    observing: true
    organization: acme
    phase: Ready
    providerConfigRef: default
    repositoryId: 1006
    url: https://github.invalid/acme/legacy
    visibility: public
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubOrganizationMember
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/organization-member-finalizer]
    generation: 1
    name: dee
    namespace: default
    uid: c27bc141-da0a-4ff9-ab49-4e3c5cfae2b2
  spec: {deletionPolicy: Revoke, providerConfigRef: default, role: admin, username: dee}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 2f5084a48635d8ae
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: OrganizationMembershipUpdated
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    role: admin
    state: active
    userId: 1005
    username: dee
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubOrganizationMember
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/organization-member-finalizer]
    generation: 1
    name: invited
    namespace: default
    uid: 0c66a0df-76d0-468d-ae91-2db4afa5c3c2
  spec: {deletionPolicy: Revoke, providerConfigRef: default, role: member, username: invitee}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 76e485dd148e9b76
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: invitee has not yet accepted the invitation
      observedGeneration: 1
      reason: InvitationPending
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: invitee has not yet accepted the invitation
      observedGeneration: 1
      reason: InvitationPending
      status: 'True'
      type: Reconciling
    invitationPending: true
    invitationsSent: 1
    observedGeneration: 1
    organization: acme
    phase: Provisioning
    providerConfigRef: default
    provisioningPausedAt: '2026-12-26T12:02:57Z'
    provisioningSince: '2026-12-26T12:02:57Z'
    role: member
    state: pending
    userId: 1013
    username: invitee
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubTeam
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/team-finalizer]
    generation: 1
    name: platform
    namespace: default
    uid: 40b65522-eaf2-4ca0-812c-0ce2951b523d
  spec: {deletionPolicy: Orphan, description: Runs it all, name: Platform, parentTeamRef: {}, privacy: closed, providerConfigRef: default}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 5bde8cea6791f7d3
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: TeamCreated
      status: 'True'
      type: Ready
    description: Runs it all
    name: Platform
    observedGeneration: 1
    organization: acme
    phase: Ready
    privacy: closed
    providerConfigRef: default
    slug: platform
    teamId: 1021
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubTeam
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/team-finalizer]
    generation: 1
    name: on-call
    namespace: default
    uid: c26fdc03-7144-4388-9e0d-8e6d82f39793
  spec: {deletionPolicy: Delete, name: On call, parentTeamRef: {name: platform}, providerConfigRef: default}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: a0673f7da0a43365
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: TeamCreated
      status: 'True'
      type: Ready
    name: On call
    observedGeneration: 1
    organization: acme
    parentTeamId: 1021
    phase: Ready
    privacy: closed
    providerConfigRef: default
    slug: on-call
    teamId: 1022
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubTeam
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/team-finalizer]
    generation: 2
    name: ignored-team
    namespace: default
    uid: b0dad02d-0655-4ec4-9e48-edd7be5d7f30
  spec: {deletionPolicy: Orphan, name: Ignored, privacy: secret, providerConfigRef: default}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 5aeee4c30705ab90
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:05Z'
      message: 'GitHub accepted and did not apply: update team Ignored (privacy: "closed" -> "secret"). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:03:05Z'
      message: 'GitHub accepted and did not apply: update team Ignored (privacy: "closed" -> "secret"). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'True'
      type: Stalled
    name: Ignored
    observedGeneration: 2
    organization: acme
    phase: Degraded
    privacy: closed
    providerConfigRef: default
    slug: ignored
    teamId: 1023
    unappliedChange: 42420e05c84d5d47
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubTeam
  metadata:
    creationTimestamp: '2026-12-26T12:02:57Z'
    finalizers: [github.k8sready.com/team-finalizer]
    generation: 2
    name: suspended
    namespace: default
    uid: 70c3dbb6-31b3-4bb7-9f25-55c5aba16a39
  spec: {deletionPolicy: Orphan, name: Suspended, providerConfigRef: default, suspended: true}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 2bc717731bdd006c
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: this object is suspended
      observedGeneration: 2
      reason: ReconciliationSuspended
      status: 'False'
      type: Ready
    name: Suspended
    observedGeneration: 2
    organization: acme
    phase: Suspended
    privacy: closed
    providerConfigRef: default
    slug: suspended
    teamId: 1024
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubTeam
  metadata:
    creationTimestamp: '2026-12-26T12:02:58Z'
    finalizers: [github.k8sready.com/team-finalizer]
    generation: 1
    name: drifted
    namespace: default
    uid: 0cb52081-8ac0-49f1-9de5-561fae3e51e3
  spec: {deletionPolicy: Delete, description: 'on', managementPolicy: Observe, name: Ship_It Crew, providerConfigRef: default}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 2042e13b67107571
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:58Z'
      message: 'managing this would update team Ship_It Crew (description: "off" -> "on")'
      observedGeneration: 1
      reason: DriftDetected
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:02:58Z'
      message: 'managing this would update team Ship_It Crew (description: "off" -> "on")'
      observedGeneration: 1
      reason: DriftDetected
      status: 'True'
      type: Stalled
    description: 'off'
    drift: [{action: update, actual: '"off"', field: description, subject: team Ship_It Crew, wanted: '"on"'}]
    name: Ship_It Crew
    observedGeneration: 1
    observing: true
    organization: acme
    phase: Degraded
    privacy: closed
    providerConfigRef: default
    provisioningPausedAt: '2026-12-26T12:02:58Z'
    provisioningSince: '2026-12-26T12:02:58Z'
    slug: ship_it-crew
    teamId: 1010
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubTeamMembership
  metadata:
    creationTimestamp: '2026-12-26T12:02:58Z'
    finalizers: [github.k8sready.com/team-membership-finalizer]
    generation: 1
    name: platform-ada
    namespace: default
    uid: ed866753-3380-4dab-8618-3c034ed0db9f
  spec: {deletionPolicy: Revoke, role: maintainer, teamRef: {name: platform}, username: ada}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 033dc8461ca86910
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: TeamMembershipConfigured
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    role: maintainer
    state: active
    team: platform
    teamId: 1021
    teamSlug: platform
    userId: 1002
    username: ada
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryTeamAccess
  metadata:
    creationTimestamp: '2026-12-26T12:02:59Z'
    finalizers: [github.k8sready.com/team-access-finalizer]
    generation: 1
    name: api-platform
    namespace: default
    uid: f9f3d0b5-8884-4359-9b43-a58f3ee6aac6
  spec: {deletionPolicy: Orphan, permission: push, repositoryRef: {name: api}, teamSlug: platform}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: bb7c2fd9669720a5
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: AccessConfigured
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    permission: push
    phase: Ready
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    teamId: 1021
    teamSlug: platform
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryTeamAccess
  metadata:
    creationTimestamp: '2026-12-26T12:02:59Z'
    finalizers: [github.k8sready.com/team-access-finalizer]
    generation: 1
    name: api-crew
    namespace: default
    uid: 050f5636-093b-4cae-b088-a9fdebfd1334
  spec: {deletionPolicy: Revoke, permission: Release Manager, repositoryRef: {name: api}, teamSlug: ship_it-crew}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 3b51fbcbed26e8ae
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: AccessConfigured
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    permission: Release Manager
    phase: Ready
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    teamId: 1010
    teamSlug: ship_it-crew
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryCollaborator
  metadata:
    creationTimestamp: '2026-12-26T12:02:59Z'
    finalizers: [github.k8sready.com/collaborator-finalizer]
    generation: 1
    name: api-bob
    namespace: default
    uid: f9ebe735-639e-4afd-8eb0-801db509ed68
  spec: {deletionPolicy: Orphan, permission: triage, repositoryRef: {name: api}, username: bob}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 0e834344565a8afa
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: GitHub matches the spec; the role in effect is Release Manager, through the team ship_it-crew
      observedGeneration: 1
      reason: AccessConfigured
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    permission: triage
    phase: Ready
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    userId: 1003
    username: Bob
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryCollaborator
  metadata:
    creationTimestamp: '2026-12-26T12:02:59Z'
    finalizers: [github.k8sready.com/collaborator-finalizer]
    generation: 1
    name: api-cy
    namespace: default
    uid: 6523d113-1d61-4d93-a5cc-4c4ee183ec13
  spec: {deletionPolicy: Revoke, permission: pull, repositoryRef: {name: api}, username: cy}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: adc5d1ba6d7ca583
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: AccessConfigured
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    permission: pull
    phase: Ready
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    userId: 1004
    username: cy
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryCollaborator
  metadata:
    creationTimestamp: '2026-12-26T12:02:59Z'
    finalizers: [github.k8sready.com/collaborator-finalizer]
    generation: 1
    name: api-invited
    namespace: default
    uid: a1c72537-99cd-4ac1-8adb-a012a5fb6a5f
  spec: {deletionPolicy: Revoke, permission: push, repositoryRef: {name: api}, username: contractor}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: c942f54ec3ba5087
    conditions:
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: contractor has not yet accepted the invitation
      observedGeneration: 1
      reason: InvitationPending
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:02:59Z'
      message: contractor has not yet accepted the invitation
      observedGeneration: 1
      reason: InvitationPending
      status: 'True'
      type: Reconciling
    invitationId: 1025
    invitationPending: true
    invitationsSent: 1
    observedGeneration: 1
    organization: acme
    permission: push
    phase: Provisioning
    providerConfigRef: default
    provisioningPausedAt: '2026-12-26T12:02:59Z'
    provisioningSince: '2026-12-26T12:02:59Z'
    repository: api
    repositoryId: 1017
    userId: 1014
    username: contractor
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryRuleset
  metadata:
    creationTimestamp: '2026-12-26T12:02:59Z'
    finalizers: [github.k8sready.com/repository-ruleset-finalizer]
    generation: 1
    name: main
    namespace: default
    uid: 3da74c14-a77d-4219-89cb-6b2d3e8486f1
  spec:
    bypassActors:
    - {actorType: Team, bypassMode: always, teamSlug: platform}
    - {actorType: User, bypassMode: pull_request, username: bob}
    - {actorID: 5, actorType: RepositoryRole, bypassMode: always}
    - {actorType: OrganizationAdmin, bypassMode: always}
    conditions: {refName: {exclude: [refs/heads/x], include: [~DEFAULT_BRANCH]}}
    deletionPolicy: Delete
    enforcement: active
    name: Protect main
    repositoryRef: {name: api}
    rules:
    - {type: deletion}
    - parameters:
        dismiss_stale_reviews_on_push: true
        require_code_owner_review: false
        require_last_push_approval: false
        required_approving_review_count: 2
        required_review_thread_resolution: false
      type: pull_request
    target: branch
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: af771a7c00b37163
    bypassActorIDs: {team platform: 1021, user bob: 1003}
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: RulesetCreated
      status: 'True'
      type: Ready
    enforcement: active
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    rulesetID: 1026
    rulesetName: Protect main
    target: branch
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubRepositoryRuleset
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/repository-ruleset-finalizer]
    generation: 2
    name: ignored-ruleset
    namespace: default
    uid: 881a3f45-5c79-42ce-9de7-66befdbcf73f
  spec:
    deletionPolicy: Orphan
    enforcement: active
    name: Small files
    repositoryRef: {name: api}
    rules: [{parameters: {max_file_size: 10}, type: max_file_size}]
    target: push
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 70fb63aa7bac9c27
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:07Z'
      message: 'GitHub accepted and did not apply: update ruleset Small files of api (enforcement: "evaluate" -> "active"). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:03:07Z'
      message: 'GitHub accepted and did not apply: update ruleset Small files of api (enforcement: "evaluate" -> "active"). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'True'
      type: Stalled
    enforcement: evaluate
    observedGeneration: 2
    organization: acme
    phase: Degraded
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    rulesetID: 1027
    rulesetName: Small files
    target: push
    unappliedChange: c7afddfbb5665713
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubEnvironment
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/environment-finalizer]
    generation: 1
    name: production
    namespace: default
    uid: 57f26f19-ee1a-4237-b96f-6ed323916dd7
  spec:
    canAdminsBypass: false
    deletionPolicy: Orphan
    deploymentBranchPolicy: {branches: [release/*], tags: [v*]}
    name: prod/eu west
    preventSelfReview: true
    repositoryRef: {name: api}
    reviewers: [{teamSlug: platform}, {username: bob}]
    waitTimer: 30
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: b24770d7335732c7
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: EnvironmentCreated
      status: 'True'
      type: Ready
    environment: prod/eu west
    environmentId: 1028
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    reviewerIDs: {team platform: 1021, user bob: 1003}
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubEnvironment
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/environment-finalizer]
    generation: 2
    name: ignored-environment
    namespace: default
    uid: dd570188-846e-4f1b-a821-2e6d8f8961f1
  spec: {deletionPolicy: Delete, deploymentBranchPolicy: {protectedBranches: true}, name: staging, repositoryRef: {name: api}, waitTimer: 5}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: a77a603239810880
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:09Z'
      message: 'GitHub accepted and did not apply: update environment staging of api (waitTimer: 0 -> 5). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:03:09Z'
      message: 'GitHub accepted and did not apply: update environment staging of api (waitTimer: 0 -> 5). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      observedGeneration: 2
      reason: ChangeNotApplied
      status: 'True'
      type: Stalled
    environment: staging
    environmentId: 1031
    observedGeneration: 2
    organization: acme
    phase: Degraded
    providerConfigRef: default
    repository: api
    repositoryId: 1017
    unappliedChange: 034034db7fdc463b
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsSecret
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-secret-finalizer]
    generation: 1
    name: of-repository
    namespace: default
    uid: 83eafc9a-2438-45c2-bf92-7f1c0cd95b04
  spec:
    deletionPolicy: Revoke
    name: REPOSITORY_SECRET
    target: {repositoryRef: {name: api}}
    valueFrom: {secretKeyRef: {key: one, name: values}}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 792f8222c72ccc02
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: SecretCreated
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    remoteUpdatedAt: '2026-12-26T12:03:00Z'
    repository: api
    repositoryId: 1017
    secretName: REPOSITORY_SECRET
    sourceSecretKey: one
    sourceSecretResourceVersion: '236'
    sourceSecretUid: 33bdd9f1-5ba5-4967-a5c4-787cbbf683f8
    targetScope: repository
    uploadedAt: '2026-12-26T12:03:00Z'
    valueDigest: a4dfb9ba27e8f8be77347cac080942e8a9dd0b4e6e08c63a015f16949f2a663a
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsSecret
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-secret-finalizer]
    generation: 1
    name: of-environment
    namespace: default
    uid: 1e08dda8-c995-41dc-980e-6ca45d1bdc13
  spec:
    deletionPolicy: Revoke
    name: ENVIRONMENT_SECRET
    target: {environmentRef: {name: production}}
    valueFrom: {secretKeyRef: {key: two, name: values}}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 8de646faf15cc6d2
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: SecretCreated
      status: 'True'
      type: Ready
    environment: prod/eu west
    environmentId: 1028
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    remoteUpdatedAt: '2026-12-26T12:03:00Z'
    repository: api
    repositoryId: 1017
    secretName: ENVIRONMENT_SECRET
    sourceSecretKey: two
    sourceSecretResourceVersion: '236'
    sourceSecretUid: 33bdd9f1-5ba5-4967-a5c4-787cbbf683f8
    targetScope: environment
    uploadedAt: '2026-12-26T12:03:00Z'
    valueDigest: be5eac28f9a50d08d3953972dfbeb84a74dcf5412deee01ee2c0ab6cc13d345a
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsSecret
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-secret-finalizer]
    generation: 1
    name: of-organization
    namespace: default
    uid: 9970d63b-781b-4ba0-9666-8805da52886f
  spec:
    deletionPolicy: Revoke
    name: ORGANIZATION_SECRET
    target: {organization: {providerConfigRef: default, selectedRepositoryRefs: [{name: api}], visibility: selected}}
    valueFrom: {secretKeyRef: {key: one, name: values}}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: a22fe36304302620
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: SecretCreated
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    remoteUpdatedAt: '2026-12-26T12:03:00Z'
    secretName: ORGANIZATION_SECRET
    sourceSecretKey: one
    sourceSecretResourceVersion: '236'
    sourceSecretUid: 33bdd9f1-5ba5-4967-a5c4-787cbbf683f8
    targetScope: organization
    uploadedAt: '2026-12-26T12:03:00Z'
    valueDigest: 95cc88e3db03d6f1595b6d52967328dcb2b43530f0931fe04bdd8036fe2f7f47
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsSecret
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-secret-finalizer]
    generation: 1
    name: waiting
    namespace: default
    uid: 1eb744e9-3f5e-4c58-8343-20fdf59622f6
  spec: {deletionPolicy: Revoke, name: WAITING, target: {repositoryRef: {name: api}}, valueFrom: {secretKeyRef: {key: one, name: absent}}}
  status:
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: Secret default/absent does not exist
      observedGeneration: 1
      reason: SourceUnavailable
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: Secret default/absent does not exist
      observedGeneration: 1
      reason: SourceUnavailable
      status: 'True'
      type: Reconciling
    observedGeneration: 1
    phase: Provisioning
    provisioningSince: '2026-12-26T12:03:00Z'
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsVariable
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-variable-finalizer]
    generation: 1
    name: of-repository
    namespace: default
    uid: 17a5b80d-47cd-45ea-b8bb-a8e53f0a6222
  spec: {deletionPolicy: Revoke, name: REPOSITORY_VARIABLE, target: {repositoryRef: {name: api}}, value: 'no'}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 78de7e0e55e8ce59
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: VariableCreated
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    remoteUpdatedAt: '2026-12-26T12:03:00Z'
    repository: api
    repositoryId: 1017
    targetScope: repository
    variableName: REPOSITORY_VARIABLE
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsVariable
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-variable-finalizer]
    generation: 1
    name: of-environment
    namespace: default
    uid: 4c203c36-7b07-46a6-8c29-753949f57bf6
  spec:
    deletionPolicy: Revoke
    name: ENVIRONMENT_VARIABLE
    target: {environmentRef: {name: production}}
    valueFrom: {configMapKeyRef: {key: region, name: values}}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 388aee39f7d30f9f
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: VariableCreated
      status: 'True'
      type: Ready
    environment: prod/eu west
    environmentId: 1028
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    remoteUpdatedAt: '2026-12-26T12:03:00Z'
    repository: api
    repositoryId: 1017
    sourceSecretResourceVersion: '237'
    sourceSecretUid: 6f1f3aac-b5b8-420a-b6bf-4dcffa531972
    targetScope: environment
    variableName: ENVIRONMENT_VARIABLE
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubActionsVariable
  metadata:
    creationTimestamp: '2026-12-26T12:03:00Z'
    finalizers: [github.k8sready.com/actions-variable-finalizer]
    generation: 1
    name: of-organization
    namespace: default
    uid: 7604601d-e33f-4ae3-a0db-abf109992d4f
  spec:
    deletionPolicy: Revoke
    name: ORGANIZATION_VARIABLE
    target: {organization: {providerConfigRef: default, visibility: all}}
    valueFrom: {secretKeyRef: {key: one, name: values}}
  status:
    apiURL: http://127.0.0.1:0
    appliedSpec: 6b3425e84b61d04f
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: GitHub matches the spec
      observedGeneration: 1
      reason: VariableCreated
      status: 'True'
      type: Ready
    observedGeneration: 1
    organization: acme
    phase: Ready
    providerConfigRef: default
    remoteUpdatedAt: '2026-12-26T12:03:00Z'
    sourceSecretResourceVersion: '236'
    sourceSecretUid: 33bdd9f1-5ba5-4967-a5c4-787cbbf683f8
    targetScope: organization
    variableName: ORGANIZATION_VARIABLE
- apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubOperatorStatus
  metadata: {creationTimestamp: '2026-12-26T12:02:57Z', generation: 1, name: cluster, uid: f8a45855-565e-4eb4-9f08-abecac9c42c5}
  spec: {}
  status:
    checks:
    - {name: WatchesCurrent, passing: true}
    - {name: CredentialsAccepted, passing: true}
    - {name: GitHubReachable, passing: true}
    - {name: QuotaAvailable, passing: true}
    - {name: DriftChecksCurrent, passing: true}
    - {message: '3 Degraded, 0 allowed: GitHubRepository default/ignored and 2 more', name: DegradedWithinTolerance, passing: false}
    - {name: DeletionsProgressing, passing: true}
    - {name: CRDsCurrent, passing: true}
    conditions:
    - lastTransitionTime: '2026-12-26T12:03:03Z'
      message: 'DegradedWithinTolerance: 3 Degraded, 0 allowed: GitHubRepository default/ignored and 2 more'
      observedGeneration: 1
      reason: NotDegradedWithinTolerance
      status: 'False'
      type: Healthy
    - lastTransitionTime: '2026-12-26T12:03:00Z'
      message: 'not applied yet: GitHubActionsSecret default/waiting and 4 more'
      observedGeneration: 1
      reason: ChangesPending
      status: 'False'
      type: Converged
    - lastTransitionTime: '2026-12-26T12:02:57Z'
      message: nothing is being removed from GitHub
      observedGeneration: 1
      reason: NoDeletionInProgress
      status: 'True'
      type: Upgradeable
    drifted: {GitHubTeam: 1}
    lastSuccessfulReconcile: '2026-12-26T12:03:00Z'
    notReady:
    - kind: GitHubRepository
      message: 'GitHub accepted and did not apply: update repository ignored (features.wiki: true -> false); update repository ignored (topics: [] -> ["a","b"]). Its plan or an organisation policy may forbid that; ed'
      name: ignored
      namespace: default
      phase: Degraded
      reason: ChangeNotApplied
    - kind: GitHubRepositoryRuleset
      message: 'GitHub accepted and did not apply: update ruleset Small files of api (enforcement: "evaluate" -> "active"). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to '
      name: ignored-ruleset
      namespace: default
      phase: Degraded
      reason: ChangeNotApplied
    - kind: GitHubTeam
      message: 'managing this would update team Ship_It Crew (description: "off" -> "on")'
      name: drifted
      namespace: default
      phase: Degraded
      reason: DriftDetected
    - kind: GitHubTeam
      message: 'GitHub accepted and did not apply: update team Ignored (privacy: "closed" -> "secret"). Its plan or an organisation policy may forbid that; edit the spec or request a reconcile to try again'
      name: ignored-team
      namespace: default
      phase: Degraded
      reason: ChangeNotApplied
    - kind: GitHubActionsSecret
      message: Secret default/absent does not exist
      name: waiting
      namespace: default
      phase: Provisioning
      reason: SourceUnavailable
    - kind: GitHubOrganizationMember
      message: invitee has not yet accepted the invitation
      name: invited
      namespace: default
      phase: Provisioning
      reason: InvitationPending
    - kind: GitHubRepositoryCollaborator
      message: contractor has not yet accepted the invitation
      name: api-invited
      namespace: default
      phase: Provisioning
      reason: InvitationPending
    - kind: GitHubTeam
      message: this object is suspended
      name: suspended
      namespace: default
      phase: Suspended
      reason: ReconciliationSuspended
    objects:
      GitHubActionsSecret: {Provisioning: 1, Ready: 3}
      GitHubActionsVariable: {Ready: 3}
      GitHubEnvironment: {Ready: 2}
      GitHubOrganizationMember: {Provisioning: 1, Ready: 1}
      GitHubProviderConfig: {Ready: 1}
      GitHubRepository: {Degraded: 1, Ready: 3}
      GitHubRepositoryCollaborator: {Provisioning: 1, Ready: 2}
      GitHubRepositoryRuleset: {Degraded: 1, Ready: 1}
      GitHubRepositoryTeamAccess: {Ready: 2}
      GitHubTeam: {Degraded: 2, Ready: 2, Suspended: 1}
      GitHubTeamMembership: {Ready: 1}
    observedGeneration: 1
    quotas:
    - {limit: 1000000, provider: default, remaining: 999828, resetsAt: '2026-12-26T13:02:55Z', resource: core}
    - {limit: 1000000, provider: default, remaining: 999997, resetsAt: '2026-12-26T13:02:59Z', resource: graphql}
    staleAfter: '2026-12-26T12:09:07Z'
    updatedAt: '2026-12-26T12:03:07Z'
    version: 0.8.0
