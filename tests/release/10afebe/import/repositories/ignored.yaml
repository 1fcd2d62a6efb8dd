apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepository
metadata:
  name: ignored
spec:
  providerConfigRef: default
  name: ignored
  visibility: private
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
  allowForking: true
  webCommitSignoffRequired: false
  deletionPolicy: Orphan
