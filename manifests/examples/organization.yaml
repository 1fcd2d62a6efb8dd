# No default branch can be deleted or force-pushed, in any repository but the sandboxes.
# Organisation rulesets need a paid GitHub plan.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationRuleset
metadata:
  name: baseline
spec:
  name: Baseline
  enforcement: active
  conditions:
    repositoryName:
      include: ["~ALL"]
      exclude: ["sandbox-*"]
    refName:
      include: ["~DEFAULT_BRANCH"]
  rules:
    - type: deletion
    - type: non_fast_forward
---
# The organisation's own settings. Deleting this object changes nothing in GitHub.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganization
metadata:
  name: settings
spec:
  defaultRepositoryPermission: read
  membersCanForkPrivateRepositories: false
  actions:
    defaultWorkflowPermissions: read
    canApprovePullRequestReviews: false
