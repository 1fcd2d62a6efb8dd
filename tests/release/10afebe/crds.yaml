# Recorded by tests/release/record.py. Do not edit.
GitHubProviderConfig:
  group: github.k8sready.com
  scope: Cluster
  names:
    kind: GitHubProviderConfig
    listKind: GitHubProviderConfigList
    plural: githubproviderconfigs
    singular: githubproviderconfig
    shortNames: [ghprovider]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Organization: [string, .spec.organization, 0]
        API URL: [string, .spec.apiURL, 0]
        Suspended: [boolean, .spec.suspended, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [organization, credentials]}
        $.spec.suspended: {type: boolean, default: false}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.organization: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.spec.apiURL: {type: string, pattern: '^https?://.+', x-kubernetes-validations: [self == oldSelf], default: 'https://api.github.com'}
        $.spec.credentials: {type: object, x-kubernetes-validations: ['(has(self.secretRef) ? 1 : 0) + (has(self.githubApp) ? 1 : 0) == 1']}
        $.spec.credentials.secretRef: {type: object, required: [namespace, name, key]}
        $.spec.credentials.secretRef.namespace: {type: string, minLength: 1}
        $.spec.credentials.secretRef.name: {type: string, minLength: 1}
        $.spec.credentials.secretRef.key: {type: string, minLength: 1}
        $.spec.credentials.githubApp: {type: object, required: [appID, installationID, privateKeySecretRef]}
        $.spec.credentials.githubApp.appID: {type: string, minLength: 1}
        $.spec.credentials.githubApp.installationID: {type: integer, format: int64, minimum: 1}
        $.spec.credentials.githubApp.privateKeySecretRef: {type: object, required: [namespace, name, key]}
        $.spec.credentials.githubApp.privateKeySecretRef.namespace: {type: string, minLength: 1}
        $.spec.credentials.githubApp.privateKeySecretRef.name: {type: string, minLength: 1}
        $.spec.credentials.githubApp.privateKeySecretRef.key: {type: string, minLength: 1}
        $.spec.caBundleRef: {type: object, required: [namespace, name, key]}
        $.spec.caBundleRef.namespace: {type: string, minLength: 1}
        $.spec.caBundleRef.name: {type: string, minLength: 1}
        $.spec.caBundleRef.key: {type: string, minLength: 1}
        $.spec.webhookSecretRef: {type: object, required: [namespace, name, key]}
        $.spec.webhookSecretRef.namespace: {type: string, minLength: 1}
        $.spec.webhookSecretRef.name: {type: string, minLength: 1}
        $.spec.webhookSecretRef.key: {type: string, minLength: 1}
        $.spec.access: {type: array}
        $.spec.access[]: {type: object, required: [namespaces]}
        $.spec.access[].namespaces: {type: array}
        $.spec.access[].namespaces[]: {type: string, minLength: 1}
        $.spec.access[].kinds: {type: array}
        $.spec.access[].kinds[]: {type: string, minLength: 1}
        $.spec.access[].repositories: {type: array}
        $.spec.access[].repositories[]: {type: string, minLength: 1}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.stretchedDriftInterval: {type: string}
GitHubOrganizationMember:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubOrganizationMember
    listKind: GitHubOrganizationMemberList
    plural: githuborganizationmembers
    singular: githuborganizationmember
    shortNames: [ghorgmember]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Organization: [string, .status.organization, 0]
        Username: [string, .spec.username, 0]
        Role: [string, .status.role, 0]
        Pending: [boolean, .status.invitationPending, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [username, role]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Orphan, Revoke], default: Orphan}
        $.spec.username: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.spec.providerConfigRef: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf], default: default}
        $.spec.role: {type: string, enum: [admin, member]}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.username: {type: string}
        $.status.userId: {type: integer, format: int64}
        $.status.state: {type: string}
        $.status.role: {type: string}
        $.status.invitationPending: {type: boolean}
        $.status.invitationsSent: {type: integer, format: int64}
GitHubTeam:
  group: github.k8sready.com
  scope: Namespaced
  names: {kind: GitHubTeam, listKind: GitHubTeamList, plural: githubteams, singular: githubteam, shortNames: [ghteam], categories: [github]}
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Organization: [string, .status.organization, 0]
        Team: [string, .spec.name, 0]
        Slug: [string, .status.slug, 0]
        Privacy: [string, .status.privacy, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [name]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Delete, Orphan], default: Orphan}
        $.spec.providerConfigRef: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf], default: default}
        $.spec.name: {type: string, minLength: 1}
        $.spec.description: {type: string}
        $.spec.privacy: {type: string, enum: [closed, secret]}
        $.spec.parentTeamRef: {type: object}
        $.spec.parentTeamRef.name: {type: string, minLength: 1}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.teamId: {type: integer, format: int64}
        $.status.name: {type: string}
        $.status.slug: {type: string}
        $.status.description: {type: string}
        $.status.privacy: {type: string}
        $.status.parentTeamId: {type: integer, format: int64}
        $.status.creatorPending: {type: boolean}
GitHubTeamMembership:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubTeamMembership
    listKind: GitHubTeamMembershipList
    plural: githubteammemberships
    singular: githubteammembership
    shortNames: [ghteammember]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Team: [string, .status.teamSlug, 0]
        Username: [string, .spec.username, 0]
        Role: [string, .status.role, 0]
        Pending: [boolean, .status.invitationPending, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [username, teamRef, role]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Orphan, Revoke], default: Orphan}
        $.spec.username: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.spec.teamRef: {type: object, required: [name]}
        $.spec.teamRef.name: {type: string, minLength: 1}
        $.spec.role: {type: string, enum: [maintainer, member]}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.username: {type: string}
        $.status.userId: {type: integer, format: int64}
        $.status.state: {type: string}
        $.status.role: {type: string}
        $.status.invitationPending: {type: boolean}
        $.status.invitationsSent: {type: integer, format: int64}
        $.status.team: {type: string}
        $.status.teamSlug: {type: string}
        $.status.teamId: {type: integer, format: int64}
GitHubRepository:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubRepository
    listKind: GitHubRepositoryList
    plural: githubrepositories
    singular: githubrepository
    shortNames: [ghrepo]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Provider: [string, .spec.providerConfigRef, 0]
        Organization: [string, .status.organization, 0]
        Repository: [string, .spec.name, 0]
        Visibility: [string, .status.visibility, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [name], x-kubernetes-validations: ['!(has(self.template) && has(self.autoInit))']}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Archive, Delete, Orphan], default: Orphan}
        $.spec.providerConfigRef: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf], default: default}
        $.spec.name: {type: string, minLength: 1}
        $.spec.organization: {type: string, x-kubernetes-validations: [self == oldSelf]}
        $.spec.visibility: {type: string, enum: [internal, private, public]}
        $.spec.description: {type: string}
        $.spec.homepage: {type: string}
        $.spec.topics: {type: array, maxItems: 20, x-kubernetes-list-type: set}
        $.spec.topics[]: {type: string}
        $.spec.features: {type: object}
        $.spec.features.issues: {type: boolean}
        $.spec.features.projects: {type: boolean}
        $.spec.features.wiki: {type: boolean}
        $.spec.features.discussions: {type: boolean}
        $.spec.deleteBranchOnMerge: {type: boolean}
        $.spec.isTemplate: {type: boolean}
        $.spec.vulnerabilityAlerts: {type: boolean}
        $.spec.mergeOptions: {type: object}
        $.spec.mergeOptions.allowAutoMerge: {type: boolean}
        $.spec.mergeOptions.allowMergeCommit: {type: boolean}
        $.spec.mergeOptions.allowRebaseMerge: {type: boolean}
        $.spec.mergeOptions.allowSquashMerge: {type: boolean}
        $.spec.mergeOptions.allowUpdateBranch: {type: boolean}
        $.spec.mergeOptions.mergeCommitTitle: {type: string, enum: [MERGE_MESSAGE, PR_TITLE]}
        $.spec.mergeOptions.mergeCommitMessage: {type: string, enum: [BLANK, PR_BODY, PR_TITLE]}
        $.spec.mergeOptions.squashMergeCommitTitle: {type: string, enum: [COMMIT_OR_PR_TITLE, PR_TITLE]}
        $.spec.mergeOptions.squashMergeCommitMessage: {type: string, enum: [BLANK, COMMIT_MESSAGES, PR_BODY]}
        $.spec.defaultBranch: {type: string, minLength: 1}
        $.spec.allowForking: {type: boolean}
        $.spec.webCommitSignoffRequired: {type: boolean}
        $.spec.archived: {type: boolean}
        $.spec.autoInit: {type: boolean, x-kubernetes-validations: [self == oldSelf]}
        $.spec.template: {type: object, required: [owner, repository], x-kubernetes-validations: [self == oldSelf]}
        $.spec.template.owner: {type: string, minLength: 1}
        $.spec.template.repository: {type: string, minLength: 1}
        $.spec.template.includeAllBranches: {type: boolean}
        $.spec.recreatePolicy: {type: string, enum: [Always, Never]}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.name: {type: string}
        $.status.declaredName: {type: string}
        $.status.url: {type: string}
        $.status.visibility: {type: string}
        $.status.description: {type: string}
        $.status.homepage: {type: string}
        $.status.topics: {type: array, x-kubernetes-list-type: set}
        $.status.topics[]: {type: string}
        $.status.deleteBranchOnMerge: {type: boolean}
        $.status.isTemplate: {type: boolean}
        $.status.archived: {type: boolean}
        $.status.vulnerabilityAlerts: {type: boolean}
        $.status.features: {type: object}
        $.status.features.issues: {type: boolean}
        $.status.features.projects: {type: boolean}
        $.status.features.wiki: {type: boolean}
        $.status.features.discussions: {type: boolean}
        $.status.mergeOptions: {type: object}
        $.status.mergeOptions.allowAutoMerge: {type: boolean}
        $.status.mergeOptions.allowMergeCommit: {type: boolean}
        $.status.mergeOptions.allowRebaseMerge: {type: boolean}
        $.status.mergeOptions.allowSquashMerge: {type: boolean}
        $.status.mergeOptions.allowUpdateBranch: {type: boolean}
        $.status.mergeOptions.mergeCommitTitle: {type: string}
        $.status.mergeOptions.mergeCommitMessage: {type: string}
        $.status.mergeOptions.squashMergeCommitTitle: {type: string}
        $.status.mergeOptions.squashMergeCommitMessage: {type: string}
GitHubRepositoryTeamAccess:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubRepositoryTeamAccess
    listKind: GitHubRepositoryTeamAccessList
    plural: githubrepositoryteamaccesses
    singular: githubrepositoryteamaccess
    shortNames: [ghteamaccess]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Repository: [string, .status.repository, 0]
        Team: [string, .spec.teamSlug, 0]
        Permission: [string, .status.permission, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [repositoryRef, permission, teamSlug]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Orphan, Revoke], default: Orphan}
        $.spec.repositoryRef: {type: object, required: [name]}
        $.spec.repositoryRef.name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.permission: {type: string, minLength: 1}
        $.spec.teamSlug: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repository: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.permission: {type: string}
        $.status.teamSlug: {type: string}
        $.status.teamId: {type: integer, format: int64}
GitHubRepositoryCollaborator:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubRepositoryCollaborator
    listKind: GitHubRepositoryCollaboratorList
    plural: githubrepositorycollaborators
    singular: githubrepositorycollaborator
    shortNames: [ghcollab]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Repository: [string, .status.repository, 0]
        Username: [string, .spec.username, 0]
        Permission: [string, .status.permission, 0]
        Pending: [boolean, .status.invitationPending, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [repositoryRef, permission, username]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Orphan, Revoke], default: Orphan}
        $.spec.repositoryRef: {type: object, required: [name]}
        $.spec.repositoryRef.name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.permission: {type: string, minLength: 1}
        $.spec.username: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repository: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.permission: {type: string}
        $.status.username: {type: string}
        $.status.userId: {type: integer, format: int64}
        $.status.invitationPending: {type: boolean}
        $.status.invitationId: {type: integer, format: int64}
        $.status.invitationVoid: {type: boolean}
        $.status.invitationsSent: {type: integer, format: int64}
GitHubRepositoryRuleset:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubRepositoryRuleset
    listKind: GitHubRepositoryRulesetList
    plural: githubrepositoryrulesets
    singular: githubrepositoryruleset
    shortNames: [ghruleset]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Repository: [string, .status.repository, 0]
        Ruleset: [string, .spec.name, 0]
        Target: [string, .spec.target, 0]
        Enforcement: [string, .spec.enforcement, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [repositoryRef, name, enforcement, rules]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Delete, Orphan], default: Orphan}
        $.spec.repositoryRef: {type: object, required: [name]}
        $.spec.repositoryRef.name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.name: {type: string, minLength: 1}
        $.spec.target: {type: string, enum: [branch, push, tag], default: branch}
        $.spec.enforcement: {type: string, enum: [active, disabled, evaluate]}
        $.spec.bypassActors: {type: array}
        $.spec.bypassActors[]:
          type: object
          required: [actorType]
          x-kubernetes-validations:
          - self.actorType != 'Team' || has(self.actorID) != has(self.teamSlug)
          - self.actorType != 'User' || has(self.actorID) != has(self.username)
          - '!(self.actorType in [''Integration'', ''RepositoryRole'']) || has(self.actorID)'
          - '!(self.actorType in [''OrganizationAdmin'', ''DeployKey'']) || !has(self.actorID)'
          - '!has(self.teamSlug) || self.actorType == ''Team'''
          - '!has(self.username) || self.actorType == ''User'''
        $.spec.bypassActors[].actorType: {type: string, enum: [DeployKey, Integration, OrganizationAdmin, RepositoryRole, Team, User]}
        $.spec.bypassActors[].actorID: {type: integer, format: int64, minimum: 1}
        $.spec.bypassActors[].teamSlug: {type: string, minLength: 1}
        $.spec.bypassActors[].username: {type: string, minLength: 1}
        $.spec.bypassActors[].bypassMode: {type: string, enum: [always, exempt, pull_request], default: always}
        $.spec.conditions: {type: object}
        $.spec.conditions.refName: {type: object, required: [include]}
        $.spec.conditions.refName.include: {type: array, minItems: 1}
        $.spec.conditions.refName.include[]: {type: string}
        $.spec.conditions.refName.exclude: {type: array}
        $.spec.conditions.refName.exclude[]: {type: string}
        $.spec.rules: {type: array, minItems: 1}
        $.spec.rules[]: {type: object, required: [type]}
        $.spec.rules[].type: {type: string, pattern: '^[a-z][a-z0-9_]*$'}
        $.spec.rules[].parameters: {x-kubernetes-preserve-unknown-fields: true}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repository: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.rulesetID: {type: integer, format: int64}
        $.status.rulesetName: {type: string}
        $.status.url: {type: string}
        $.status.target: {type: string}
        $.status.enforcement: {type: string}
        $.status.bypassActorIDs: {type: object}
        $.status.bypassActorIDs.*: {type: integer, format: int64}
GitHubEnvironment:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubEnvironment
    listKind: GitHubEnvironmentList
    plural: githubenvironments
    singular: githubenvironment
    shortNames: [ghenv]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Repository: [string, .status.repository, 0]
        Environment: [string, .spec.name, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [repositoryRef, name]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Delete, Orphan], default: Orphan}
        $.spec.repositoryRef: {type: object, required: [name]}
        $.spec.repositoryRef.name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.name: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.spec.waitTimer: {type: integer, format: int64, minimum: 0, maximum: 43200}
        $.spec.reviewers: {type: array, maxItems: 6}
        $.spec.reviewers[]: {type: object, x-kubernetes-validations: ['(has(self.teamSlug) ? 1 : 0) + (has(self.username) ? 1 : 0) == 1']}
        $.spec.reviewers[].teamSlug: {type: string, minLength: 1}
        $.spec.reviewers[].username: {type: string, minLength: 1}
        $.spec.preventSelfReview: {type: boolean}
        $.spec.canAdminsBypass: {type: boolean}
        $.spec.deploymentBranchPolicy: {type: object}
        $.spec.deploymentBranchPolicy.protectedBranches: {type: boolean}
        $.spec.deploymentBranchPolicy.branches: {type: array}
        $.spec.deploymentBranchPolicy.branches[]: {type: string, minLength: 1}
        $.spec.deploymentBranchPolicy.tags: {type: array}
        $.spec.deploymentBranchPolicy.tags[]: {type: string, minLength: 1}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repository: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.environmentId: {type: integer, format: int64}
        $.status.environment: {type: string}
        $.status.reviewerIDs: {type: object}
        $.status.reviewerIDs.*: {type: integer, format: int64}
GitHubActionsSecret:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubActionsSecret
    listKind: GitHubActionsSecretList
    plural: githubactionssecrets
    singular: githubactionssecret
    shortNames: [ghsecret]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Scope: [string, .status.targetScope, 0]
        Repository: [string, .status.repository, 0]
        Environment: [string, .status.environment, 0]
        Secret: [string, .spec.name, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [name, target, valueFrom]}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Orphan, Revoke], default: Orphan}
        $.spec.name: {type: string, minLength: 1, pattern: '^[A-Za-z_][A-Za-z0-9_]*$', x-kubernetes-validations: [self == oldSelf]}
        $.spec.target:
          type: object
          x-kubernetes-validations: ['(has(self.repositoryRef) ? 1 : 0) + (has(self.environmentRef) ? 1 : 0) + (has(self.organization) ? 1 : 0) == 1']
        $.spec.target.repositoryRef: {type: object, required: [name]}
        $.spec.target.repositoryRef.name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.target.environmentRef: {type: object, required: [name]}
        $.spec.target.environmentRef.name: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.spec.target.organization: {type: object}
        $.spec.target.organization.providerConfigRef: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf], default: default}
        $.spec.target.organization.visibility: {type: string, enum: [all, private, selected], default: private}
        $.spec.target.organization.selectedRepositoryRefs: {type: array, maxItems: 100, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
        $.spec.target.organization.selectedRepositoryRefs[]: {type: object, required: [name]}
        $.spec.target.organization.selectedRepositoryRefs[].name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.valueFrom: {type: object, required: [secretKeyRef]}
        $.spec.valueFrom.secretKeyRef: {type: object, required: [name, key]}
        $.spec.valueFrom.secretKeyRef.name: {type: string, minLength: 1}
        $.spec.valueFrom.secretKeyRef.key: {type: string, minLength: 1}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repository: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.targetScope: {type: string}
        $.status.environment: {type: string}
        $.status.environmentId: {type: integer, format: int64}
        $.status.sourceSecretUid: {type: string}
        $.status.sourceSecretResourceVersion: {type: string}
        $.status.remoteUpdatedAt: {type: string}
        $.status.secretName: {type: string}
        $.status.sourceSecretKey: {type: string}
        $.status.valueDigest: {type: string}
        $.status.uploadedAt: {type: string}
GitHubActionsVariable:
  group: github.k8sready.com
  scope: Namespaced
  names:
    kind: GitHubActionsVariable
    listKind: GitHubActionsVariableList
    plural: githubactionsvariables
    singular: githubactionsvariable
    shortNames: [ghvar]
    categories: [github]
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Scope: [string, .status.targetScope, 0]
        Repository: [string, .status.repository, 0]
        Environment: [string, .status.environment, 0]
        Variable: [string, .spec.name, 0]
        Deletion Policy: [string, .spec.deletionPolicy, 0]
        Ready: [string, '.status.conditions[?(@.type=="Ready")].status', 0]
        Reason: [string, '.status.conditions[?(@.type=="Ready")].reason', 0]
        Phase: [string, .status.phase, 1]
        Message: [string, '.status.conditions[?(@.type=="Ready")].message', 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object, required: [name, target], x-kubernetes-validations: ['(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) == 1']}
        $.spec.suspended: {type: boolean}
        $.spec.managementPolicy: {type: string, enum: [Manage, Observe]}
        $.spec.deletionPolicy: {type: string, enum: [Orphan, Revoke], default: Orphan}
        $.spec.name: {type: string, minLength: 1, pattern: '^[A-Za-z_][A-Za-z0-9_]*$', x-kubernetes-validations: [self == oldSelf]}
        $.spec.target:
          type: object
          x-kubernetes-validations: ['(has(self.repositoryRef) ? 1 : 0) + (has(self.environmentRef) ? 1 : 0) + (has(self.organization) ? 1 : 0) == 1']
        $.spec.target.repositoryRef: {type: object, required: [name]}
        $.spec.target.repositoryRef.name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.target.environmentRef: {type: object, required: [name]}
        $.spec.target.environmentRef.name: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf]}
        $.spec.target.organization: {type: object}
        $.spec.target.organization.providerConfigRef: {type: string, minLength: 1, x-kubernetes-validations: [self == oldSelf], default: default}
        $.spec.target.organization.visibility: {type: string, enum: [all, private, selected], default: private}
        $.spec.target.organization.selectedRepositoryRefs: {type: array, maxItems: 100, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
        $.spec.target.organization.selectedRepositoryRefs[]: {type: object, required: [name]}
        $.spec.target.organization.selectedRepositoryRefs[].name: {type: string, minLength: 1, maxLength: 253, x-kubernetes-validations: [self == oldSelf]}
        $.spec.value: {type: string}
        $.spec.valueFrom: {type: object, x-kubernetes-validations: ['(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) == 1']}
        $.spec.valueFrom.secretKeyRef: {type: object, required: [name, key]}
        $.spec.valueFrom.secretKeyRef.name: {type: string, minLength: 1}
        $.spec.valueFrom.secretKeyRef.key: {type: string, minLength: 1}
        $.spec.valueFrom.configMapKeyRef: {type: object, required: [name, key]}
        $.spec.valueFrom.configMapKeyRef.name: {type: string, minLength: 1}
        $.spec.valueFrom.configMapKeyRef.key: {type: string, minLength: 1}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.phase: {type: string}
        $.status.lastHandledReconcileAt: {type: string}
        $.status.provisioningSince: {type: string, format: date-time}
        $.status.provisioningPausedAt: {type: string, format: date-time}
        $.status.providerConfigRef: {type: string}
        $.status.organization: {type: string}
        $.status.apiURL: {type: string}
        $.status.pendingCreate: {type: string}
        $.status.appliedSpec: {type: string}
        $.status.ownedBy: {type: string}
        $.status.unappliedChange: {type: string}
        $.status.observing: {type: boolean}
        $.status.drift: {type: array}
        $.status.drift[]: {type: object, required: [action, subject]}
        $.status.drift[].action: {type: string}
        $.status.drift[].subject: {type: string}
        $.status.drift[].field: {type: string}
        $.status.drift[].actual: {type: string}
        $.status.drift[].wanted: {type: string}
        $.status.repository: {type: string}
        $.status.repositoryId: {type: integer, format: int64}
        $.status.targetScope: {type: string}
        $.status.environment: {type: string}
        $.status.environmentId: {type: integer, format: int64}
        $.status.sourceSecretUid: {type: string}
        $.status.sourceSecretResourceVersion: {type: string}
        $.status.remoteUpdatedAt: {type: string}
        $.status.variableName: {type: string}
GitHubOperatorStatus:
  group: github.k8sready.com
  scope: Cluster
  names:
    kind: GitHubOperatorStatus
    listKind: GitHubOperatorStatusList
    plural: githuboperatorstatuses
    singular: githuboperatorstatus
    shortNames: [ghstatus]
    categories: []
  versions:
    v1alpha1:
      served: true
      subresources: [status]
      columns:
        Healthy: [string, '.status.conditions[?(@.type=="Healthy")].status', 0]
        Converged: [string, '.status.conditions[?(@.type=="Converged")].status', 0]
        Revision: [string, .status.convergedRevision, 0]
        Reason: [string, '.status.conditions[?(@.type=="Healthy")].reason', 0]
        Updated: [date, .status.updatedAt, 0]
        Upgradeable: [string, '.status.conditions[?(@.type=="Upgradeable")].status', 1]
        Version: [string, .status.version, 1]
        Age: [date, .metadata.creationTimestamp, 0]
      fields:
        $: {type: object, x-kubernetes-validations: [self.metadata.name == 'cluster']}
        $.apiVersion: {type: string}
        $.kind: {type: string}
        $.metadata: {type: object}
        $.spec: {type: object}
        $.spec.revision: {type: string, maxLength: 256}
        $.spec.ignoredChecks: {type: array}
        $.spec.ignoredChecks[]: {type: string}
        $.spec.maxDegraded: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^(100|[0-9]{1,2}(\.[0-9]+)?)%$', minimum: 0}
        $.status: {default: {observedGeneration: -1}, type: object}
        $.status.observedGeneration: {type: integer, format: int64}
        $.status.conditions: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
        $.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
        $.status.conditions[].type:
          type: string
          maxLength: 316
          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
        $.status.conditions[].status: {type: string, enum: ['False', 'True', Unknown]}
        $.status.conditions[].reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        $.status.conditions[].message: {type: string, maxLength: 32768}
        $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
        $.status.conditions[].observedGeneration: {type: integer, format: int64, minimum: 0}
        $.status.convergedRevision: {type: string}
        $.status.checks: {type: array}
        $.status.checks[]: {type: object, required: [name, passing]}
        $.status.checks[].name: {type: string}
        $.status.checks[].passing: {type: boolean}
        $.status.checks[].ignored: {type: boolean}
        $.status.checks[].message: {type: string}
        $.status.objects: {type: object}
        $.status.objects.*: {type: object}
        $.status.objects.*.*: {type: integer, format: int64}
        $.status.drifted: {type: object}
        $.status.drifted.*: {type: integer, format: int64}
        $.status.notReady: {type: array}
        $.status.notReady[]: {type: object, required: [kind, name, phase]}
        $.status.notReady[].kind: {type: string}
        $.status.notReady[].namespace: {type: string}
        $.status.notReady[].name: {type: string}
        $.status.notReady[].phase: {type: string}
        $.status.notReady[].reason: {type: string}
        $.status.notReady[].message: {type: string}
        $.status.quotas: {type: array}
        $.status.quotas[]: {type: object, required: [provider, resource, limit, remaining, resetsAt]}
        $.status.quotas[].provider: {type: string}
        $.status.quotas[].resource: {type: string}
        $.status.quotas[].limit: {type: integer, format: int64}
        $.status.quotas[].remaining: {type: integer, format: int64}
        $.status.quotas[].resetsAt: {type: string, format: date-time}
        $.status.lastSuccessfulReconcile: {type: string, format: date-time}
        $.status.updatedAt: {type: string, format: date-time}
        $.status.staleAfter: {type: string, format: date-time}
        $.status.version: {type: string}
