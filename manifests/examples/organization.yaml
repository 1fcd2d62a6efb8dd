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
---
# Every repository has a tier, by which rulesets can select it. Only the organisation may change it.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubCustomProperty
metadata:
  name: tier
spec:
  name: tier
  valueType: single_select
  allowedValues: [critical, standard, sandbox]
  required: true
  defaultValue: standard
  valuesEditableBy: org_actors
