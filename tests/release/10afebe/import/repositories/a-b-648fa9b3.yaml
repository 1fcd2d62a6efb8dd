apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepository
metadata:
  name: a-b-648fa9b3
spec:
  providerConfigRef: default
  name: a_b
  visibility: public
  features:
    issues: true
    projects: true
    wiki: true
    discussions: false
  deleteBranchOnMerge: false
  isTemplate: false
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
  archived: true
  deletionPolicy: Orphan
