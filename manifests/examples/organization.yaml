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
