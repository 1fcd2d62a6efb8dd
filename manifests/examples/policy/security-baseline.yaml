# A security baseline for every repository of the organisation, also those that nobody declares and
# those that are created later. It removes nothing. It is in a folder of its own so that applying
# the other examples does not apply it. See what it would change first:
#
#   kubectl github plan -f manifests/examples/policy/ --org YOUR_ORGANISATION
#
# Rulesets on private repositories need a paid GitHub plan.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryPolicy
metadata:
  name: security-baseline
spec:
  adopt:
    namespace: github-platform-operator-system
  enforced:
    vulnerabilityAlerts: true
    undeclared: # what was added by hand shows in status, a metric and an alert
      collaborators: Report
      deployKeys: Report
  defaults: # a repository's own object may say otherwise
    deleteBranchOnMerge: true
    security:
      dependabotSecurityUpdates: true
    actions:
      defaultWorkflowPermissions: read
      canApprovePullRequestReviews: false
  resources:
    - kind: GitHubRepositoryRuleset
      name: default-branch
      enforced: true
      spec:
        name: Security baseline
        enforcement: active
        conditions:
          refName:
            include: ["~DEFAULT_BRANCH"]
        rules:
          - type: deletion
          - type: non_fast_forward
          - type: pull_request
            parameters:
              required_approving_review_count: 1
              dismiss_stale_reviews_on_push: true
              require_code_owner_review: false
              require_last_push_approval: true
              required_review_thread_resolution: false
