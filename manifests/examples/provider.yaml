# The organisation, and the credential for it. Put in your organisation's login, then store a token:
#
#   kubectl create namespace github-platform-operator-system
#   kubectl -n github-platform-operator-system create secret generic github-credentials \
#     --from-literal=token="$GITHUB_TOKEN"
#
# Objects use the provider named "default" unless they name another.
apiVersion: github.k8sready.com/v1alpha1
kind: GitHubProviderConfig
metadata:
  name: default
spec:
  organization: example-org
  removals: {}  # delay removals, and hold too many at once for approval
  credentials:
    secretRef:
      namespace: github-platform-operator-system
      name: github-credentials
      key: token
