apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: on-call
spec:
  providerConfigRef: default
  name: On call
  privacy: closed
  parentTeamRef:
    name: platform
  deletionPolicy: Orphan
