# Classic protection for the release branches of the repository in repository.yaml. Settings that are
# left out stay as they are in GitHub. On a private repository it needs a paid GitHub plan.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubBranchProtection
metadata:
  name: payments-api-releases
spec:
  repositoryRef:
    name: payments-api
  pattern: release/*
  enforceAdmins: true
  allowForcePushes: false
  allowDeletions: false
  requiredPullRequestReviews:
    requiredApprovingReviewCount: 2
    dismissStaleReviews: true
    bypassActors: [] # nobody
  requiredStatusChecks:
    strict: true
    checks:
      - context: build
