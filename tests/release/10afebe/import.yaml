# Recorded by tests/release/record.py. Do not edit.
kustomization:
  apiVersion: kustomize.config.k8s.io/v1beta1
  kind: Kustomization
  resources:
  - members.yaml
  - repositories/1e3.yaml
  - repositories/a-b-648fa9b3.yaml
  - repositories/api.yaml
  - repositories/github-bdcc6a2a.yaml
  - repositories/ignored.yaml
  - repositories/legacy.yaml
  - repositories/to-archive.yaml
  - teams/ignored.yaml
  - teams/no.yaml
  - teams/on-call.yaml
  - teams/platform.yaml
  - teams/ship-it-crew-80bf7cbf.yaml
  - teams/suspended.yaml
  - variables.yaml
advisedProvider:
  apiVersion: github.k8sready.com/v1alpha1
  kind: GitHubProviderConfig
  metadata: {name: default}
  spec:
    organization: acme
    apiURL: http://127.0.0.1:0
    managementPolicy: Observe
    credentials: {secretRef: {namespace: github-platform-operator-system, name: github-credentials, key: token}}
plan: {exit: 0, coloured: true}
