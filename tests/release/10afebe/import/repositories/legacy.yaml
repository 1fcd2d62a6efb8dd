apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepository
metadata:
  name: legacy
spec:
  providerConfigRef: default
  name: legacy
  visibility: public
  features:
    issues: true
    projects: true
    wiki: true
    discussions: false
  deleteBranchOnMerge: false
  isTemplate: false
  vulnerabilityAlerts: false
  mergeOptions:
    allowAutoMerge: false
    allowMergeCommit: true
    allowRebaseMerge: true
    allowSquashMerge: true
    allowUpdateBranch: false
    mergeCommitTitle: MERGE_MESSAGE
    mergeCommitMessage: PR_TITLE
    squashMergeCommitTitle: COMMIT_OR_PR_TITLE
    squashMergeCommitMessage: COMMIT_MESSAGES
  defaultBranch: main
  webCommitSignoffRequired: false
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryTeamAccess
metadata:
  name: legacy--no
spec:
  repositoryRef:
    name: legacy
  permission: admin
  teamSlug: 'no'
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryTeamAccess
metadata:
  name: legacy--ship-it-crew-80bf7cbf
spec:
  repositoryRef:
    name: legacy
  permission: Release Manager
  teamSlug: ship_it-crew
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: legacy--lines
spec:
  name: LINES
  target:
    repositoryRef:
      name: legacy
  value: |
    one
    ---
    two
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: legacy--octal
spec:
  name: OCTAL
  target:
    repositoryRef:
      name: legacy
  value: '0123'
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: legacy--spaced
spec:
  name: SPACED
  target:
    repositoryRef:
      name: legacy
  value: ' é🚀: b '
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubEnvironment
metadata:
  name: legacy--x-e3038302
spec:
  repositoryRef:
    name: legacy
  name: 本番
  deletionPolicy: Orphan
