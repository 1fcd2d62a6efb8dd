apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: platform
spec:
  providerConfigRef: default
  name: Platform
  description: Runs it all
  privacy: closed
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeamMembership
metadata:
  name: platform--ada
spec:
  username: ada
  teamRef:
    name: platform
  role: maintainer
  deletionPolicy: Orphan
