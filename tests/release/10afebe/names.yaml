# Recorded by tests/release/record.py. Do not edit.
programs: [github-platform-operator, kubectl-github]
commands:
  run:
    required: []
    flags:
      --kubeconfig: {default: '', takesValue: true}
      --drift-detection-interval: {default: 5m, takesValue: true}
      --provisioning-timeout: {default: null, takesValue: true}
      --max-concurrent-reconciles: {default: 8, takesValue: true}
      --github-reads-per-minute: {default: 780, takesValue: true}
      --github-writes-per-minute: {default: 60, takesValue: true}
      --leader-elect: {default: false, takesValue: true}
      --leader-election-namespace: {default: '', takesValue: true}
      --health-probe-bind-address: {default: ':8081', takesValue: true}
      --metrics-bind-address: {default: '0', takesValue: true}
      --metrics-secure: {default: true, takesValue: true}
      --metrics-cert-path: {default: '', takesValue: true}
      --metrics-cert-name: {default: tls.crt, takesValue: true}
      --metrics-cert-key: {default: tls.key, takesValue: true}
      --github-webhook-bind-address: {default: '0', takesValue: true}
      --log-level: {default: null, takesValue: true, choices: [debug, error, info, warning]}
      --log-format: {default: null, takesValue: true, choices: [console, json]}
      --zap-devel: {default: null, takesValue: true}
      --zap-encoder: {default: null, takesValue: true, choices: [console, json]}
      --zap-log-level: {default: null, takesValue: true}
      --zap-stacktrace-level: {default: null, takesValue: true, choices: [error, info, panic]}
      --zap-time-encoding: {default: null, takesValue: true, choices: [epoch, iso8601, millis, nano, rfc3339, rfc3339nano]}
      --enable-http2: {default: null, takesValue: true}
      --webhook-cert-path: {default: null, takesValue: true}
      --webhook-cert-name: {default: null, takesValue: true}
      --webhook-cert-key: {default: null, takesValue: true}
  crds: {required: [], flags: {}}
  status:
    required: []
    flags:
      --kubeconfig: {default: '', takesValue: true}
      -o: {default: text, takesValue: true, choices: [json, text]}
      --output: {default: text, takesValue: true, choices: [json, text]}
  plan:
    required: [--filename]
    flags:
      -f: {default: null, takesValue: true, repeatable: true}
      --filename: {default: null, takesValue: true, repeatable: true}
      --base: {default: null, takesValue: true, repeatable: true}
      --org: {default: null, takesValue: true}
      -n: {default: default, takesValue: true}
      --namespace: {default: default, takesValue: true}
      -o: {default: text, takesValue: true, choices: [json, markdown, text]}
      --output: {default: text, takesValue: true, choices: [json, markdown, text]}
      --api-url: {default: null, takesValue: true}
      --ca-bundle: {default: null, takesValue: true}
      --app-id: {default: null, takesValue: true}
      --installation-id: {default: null, takesValue: true}
      --private-key: {default: null, takesValue: true}
      --github-reads-per-minute: {default: 780, takesValue: true}
  import:
    required: [--org, --out]
    flags:
      --org: {default: null, takesValue: true}
      --out: {default: null, takesValue: true}
      --kind: {default: null, takesValue: true, repeatable: true}
      --repository: {default: null, takesValue: true, repeatable: true}
      --observe: {default: false, takesValue: false}
      --force: {default: false, takesValue: false}
      -n: {default: null, takesValue: true}
      --namespace: {default: null, takesValue: true}
      --provider: {default: default, takesValue: true}
      --api-url: {default: null, takesValue: true}
      --ca-bundle: {default: null, takesValue: true}
      --app-id: {default: null, takesValue: true}
      --installation-id: {default: null, takesValue: true}
      --private-key: {default: null, takesValue: true}
      --github-reads-per-minute: {default: 780, takesValue: true}
variables:
- FORCE_COLOR
- GH_TOKEN
- GITHUB_TOKEN
- KUBECONFIG
- KUBERNETES_SERVICE_HOST
- KUBERNETES_SERVICE_PORT
- NO_COLOR
- OPERATOR_CONDITION_NAME
- POD_IP
- PROVISIONING_TIMEOUT
phases: [Degraded, Deleting, Provisioning, Ready, Suspended]
reasons:
- AccessDenied
- AccessLost
- AwaitingGitHub
- BypassActorUnavailable
- ChangeNotApplied
- ChangeRefused
- CredentialsInvalid
- CredentialsRejected
- CredentialsUnavailable
- DependencyUnavailable
- DriftDetected
- EncryptionFailed
- EnvironmentInUse
- InvalidDesiredState
- InvitationDeclined
- InvitationExpired
- InvitationPending
- NameTaken
- OwnershipConflict
- PermissionMissing
- ProviderChanged
- ProviderInUse
- RateLimited
- ReconciliationFailed
- ReconciliationSuspended
- RepositoryArchived
- RepositoryInUse
- RepositoryMissing
- RepositoryTransferred
- RepositoryUnavailable
- SourceUnavailable
- TeamInUse
