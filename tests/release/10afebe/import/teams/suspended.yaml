apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: suspended
spec:
  providerConfigRef: default
  name: Suspended
  privacy: closed
  deletionPolicy: Orphan
