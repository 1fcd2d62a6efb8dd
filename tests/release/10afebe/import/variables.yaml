apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: organization-variable
spec:
  name: ORGANIZATION_VARIABLE
  target:
    organization:
      providerConfigRef: default
      visibility: all
  value: first value
  deletionPolicy: Orphan
