apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepository
metadata:
  name: api
spec:
  providerConfigRef: default
  name: api
  visibility: private
  description: Takes payments, naïvely
  homepage: https://example.com
  topics:
  - payments
  - python
  features:
    issues: true
    projects: false
    wiki: false
    discussions: true
  deleteBranchOnMerge: true
  isTemplate: true
  vulnerabilityAlerts: true
  mergeOptions:
    allowAutoMerge: true
    allowMergeCommit: true
    allowRebaseMerge: false
    allowSquashMerge: true
    allowUpdateBranch: true
    mergeCommitTitle: PR_TITLE
    mergeCommitMessage: PR_BODY
    squashMergeCommitTitle: PR_TITLE
    squashMergeCommitMessage: BLANK
  defaultBranch: main
  allowForking: false
  webCommitSignoffRequired: true
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryTeamAccess
metadata:
  name: api--platform
spec:
  repositoryRef:
    name: api
  permission: push
  teamSlug: platform
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryTeamAccess
metadata:
  name: api--ship-it-crew-80bf7cbf
spec:
  repositoryRef:
    name: api
  permission: Release Manager
  teamSlug: ship_it-crew
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryCollaborator
metadata:
  name: api--bob
spec:
  repositoryRef:
    name: api
  permission: triage
  username: Bob
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryCollaborator
metadata:
  name: api--cy
spec:
  repositoryRef:
    name: api
  permission: pull
  username: cy
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryRuleset
metadata:
  name: api--protect-main-c404aa56
spec:
  repositoryRef:
    name: api
  name: Protect main
  target: branch
  enforcement: active
  bypassActors:
  - actorType: OrganizationAdmin
    bypassMode: always
  - actorType: RepositoryRole
    actorID: 5
    bypassMode: always
  - actorType: Team
    teamSlug: platform
    bypassMode: always
  - actorType: User
    username: Bob
    bypassMode: pull_request
  conditions:
    refName:
      include:
      - ~DEFAULT_BRANCH
      exclude:
      - refs/heads/x
  rules:
  - type: deletion
  - type: pull_request
    parameters:
      allowed_merge_methods:
      - merge
      - squash
      - rebase
      dismiss_stale_reviews_on_push: true
      dismissal_restriction:
        allowed_actors: []
        enabled: false
      require_code_owner_review: false
      require_extra_approval_for_unattributed_changes: true
      require_last_push_approval: false
      required_approving_review_count: 2
      required_review_thread_resolution: false
      required_reviewers: []
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryRuleset
metadata:
  name: api--small-files-632540aa
spec:
  repositoryRef:
    name: api
  name: Small files
  target: push
  enforcement: evaluate
  bypassActors: []
  rules:
  - type: max_file_size
    parameters:
      max_file_size: 10
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: api--repository-variable
spec:
  name: REPOSITORY_VARIABLE
  target:
    repositoryRef:
      name: api
  value: 'no'
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubEnvironment
metadata:
  name: api--prod-eu-west-7a7d8860
spec:
  repositoryRef:
    name: api
  name: prod/eu west
  waitTimer: 30
  reviewers:
  - teamSlug: platform
  - username: Bob
  preventSelfReview: true
  canAdminsBypass: false
  deploymentBranchPolicy:
    branches:
    - release/*
    tags:
    - v*
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: api--prod-eu-west-7a7d8860--environment-variable
spec:
  name: ENVIRONMENT_VARIABLE
  target:
    environmentRef:
      name: api--prod-eu-west-7a7d8860
  value: eu-west-1
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubEnvironment
metadata:
  name: api--staging
spec:
  repositoryRef:
    name: api
  name: staging
  canAdminsBypass: true
  deploymentBranchPolicy:
    protectedBranches: true
  deletionPolicy: Orphan
