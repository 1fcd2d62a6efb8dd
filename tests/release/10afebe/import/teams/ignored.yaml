apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: ignored
spec:
  providerConfigRef: default
  name: Ignored
  privacy: closed
  deletionPolicy: Orphan
