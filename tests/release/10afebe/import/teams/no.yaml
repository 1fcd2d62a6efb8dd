apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: 'no'
spec:
  providerConfigRef: default
  name: 'No'
  privacy: closed
  parentTeamRef:
    name: ship-it-crew-80bf7cbf
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeamMembership
metadata:
  name: no--bob
spec:
  username: Bob
  teamRef:
    name: 'no'
  role: member
  deletionPolicy: Orphan
