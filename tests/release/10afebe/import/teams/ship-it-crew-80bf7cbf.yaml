apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: ship-it-crew-80bf7cbf
spec:
  providerConfigRef: default
  name: Ship_It Crew
  description: 'off'
  privacy: closed
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeamMembership
metadata:
  name: ship-it-crew-80bf7cbf--ada
spec:
  username: ada
  teamRef:
    name: ship-it-crew-80bf7cbf
  role: maintainer
  deletionPolicy: Orphan
