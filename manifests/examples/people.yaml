# Who may do what. Put in real logins: nobody can register these two on github.com, so applying the
# file as it is invites no stranger. An object turns Ready once its invitation is accepted.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationMember
metadata:
  name: teammate
spec:
  username: your_teammate
  role: member
  deletionPolicy: Revoke
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeam
metadata:
  name: payments
spec:
  name: Payments
  description: Owns the payment services
  privacy: closed
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubTeamMembership
metadata:
  name: payments-teammate
spec:
  teamRef:
    name: payments
  username: your_teammate
  role: maintainer
  deletionPolicy: Revoke
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryTeamAccess
metadata:
  name: payments-api-payments
spec:
  repositoryRef:
    name: payments-api
  teamSlug: payments
  permission: maintain
  deletionPolicy: Revoke
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubRepositoryCollaborator
metadata:
  name: payments-api-contractor
spec:
  repositoryRef:
    name: payments-api
  username: your_contractor
  permission: pull
  deletionPolicy: Revoke
---
# The team can read every repository, also those that are made later.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubOrganizationRoleAssignment
metadata:
  name: payments-reads-all
spec:
  role: all_repo_read
  teamSlug: payments
  deletionPolicy: Revoke
