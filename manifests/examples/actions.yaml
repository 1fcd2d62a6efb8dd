# What the repository's workflows deploy with. Values come from a Kubernetes Secret, and GitHub's
# copies follow whenever it changes.
apiVersion: v1
kind: Secret
metadata:
  name: payments-deploy
stringData:
  token: not-a-real-token
  region: eu-west-1
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubEnvironment
metadata:
  name: payments-api-production
spec:
  repositoryRef:
    name: payments-api
  name: production
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsSecret
metadata:
  name: payments-deploy-token
spec:
  name: DEPLOY_TOKEN
  valueFrom:
    secretKeyRef:
      name: payments-deploy
      key: token
  target:
    environmentRef:
      name: payments-api-production
  deletionPolicy: Revoke
---
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubActionsVariable
metadata:
  name: payments-region
spec:
  name: REGION
  valueFrom:
    secretKeyRef:
      name: payments-deploy
      key: region
  target:
    repositoryRef:
      name: payments-api
---
# Dependabot cannot read Actions secrets, and has its own.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubDependabotSecret
metadata:
  name: payments-registry-token
spec:
  name: REGISTRY_TOKEN
  valueFrom:
    secretKeyRef:
      name: payments-deploy
      key: token
  target:
    repositoryRef:
      name: payments-api
