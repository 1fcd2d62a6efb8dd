apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationMember
metadata:
  name: ada
spec:
  username: ada
  providerConfigRef: default
  role: member
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationMember
metadata:
  name: bob
spec:
  username: Bob
  providerConfigRef: default
  role: member
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationMember
metadata:
  name: cy
spec:
  username: cy
  providerConfigRef: default
  role: member
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationMember
metadata:
  name: dee
spec:
  username: dee
  providerConfigRef: default
  role: admin
  deletionPolicy: Orphan
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationMember
metadata:
  name: owner
spec:
  username: owner
  providerConfigRef: default
  role: admin
  deletionPolicy: Orphan
