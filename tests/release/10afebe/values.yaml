# Recorded by tests/release/record.py. Do not edit.
replicaCount: 1
revisionHistoryLimit: 3
terminationGracePeriodSeconds: 30
image: {repository: registry.invalid/github-platform-operator, tag: '', pullPolicy: IfNotPresent}
imagePullSecrets: []
nameOverride: ''
fullnameOverride: ''
serviceAccount: {create: true, name: '', annotations: {}}
rbac: {create: true}
leaderElection: {enabled: true, namespace: ''}
reconciliation: {driftDetectionInterval: 5m, provisioningTimeout: '', maxConcurrentReconciles: null}
github: {readsPerMinute: null, writesPerMinute: null}
logging: {level: '', format: ''}
metrics:
  enabled: true
  secure: true
  port: 8443
  certSecret: ''
  service: {type: ClusterIP, externalName: '', annotations: {}}
  serviceMonitor:
    enabled: false
    namespace: ''
    additionalLabels: {}
    annotations: {}
    interval: 30s
    scrapeTimeout: 10s
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig: {insecureSkipVerify: true}
  readerBinding: {enabled: false, subjects: []}
webhook:
  enabled: false
  port: 8082
  service: {type: ClusterIP, annotations: {}}
  ingress: {enabled: false, host: '', className: '', tlsSecret: '', annotations: {}}
grafanaDashboard: {enabled: false, namespace: '', labels: {grafana_dashboard: '1'}, annotations: {}}
prometheusRule: {enabled: false, namespace: '', labels: {}, annotations: {}}
networkPolicy: {enabled: false, namespaceSelectorLabels: {metrics: enabled}, webhookFrom: []}
podDisruptionBudget: {enabled: true, maxUnavailable: 1}
podAnnotations: {}
podLabels: {}
nodeSelector: {}
affinity: {}
tolerations: []
topologySpreadConstraints: []
priorityClassName: ''
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podSecurityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
securityContext: {runAsNonRoot: true, runAsUser: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {cpu: 500m, memory: 256Mi}}
livenessProbe: {}
readinessProbe: {}
startupProbe: {}
global: {defaultLivenessProbe: {}, defaultReadinessProbe: {}, defaultStartupProbe: {}}
