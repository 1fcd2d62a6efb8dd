# Recorded by tests/release/record.py. Do not edit.
$: {type: object}
$.replicaCount: {type: integer, minimum: 1}
$.revisionHistoryLimit: {type: integer, minimum: 0}
$.terminationGracePeriodSeconds: {type: integer, minimum: 0}
$.image: {type: object, required: [repository]}
$.image.repository: {type: string, minLength: 1}
$.image.tag: {type: string}
$.image.pullPolicy: {type: string, enum: [Always, IfNotPresent, Never]}
$.imagePullSecrets: {type: array}
$.imagePullSecrets[]: {type: object, required: [name]}
$.imagePullSecrets[].name: {type: string, minLength: 1}
$.nameOverride: {type: string}
$.fullnameOverride: {type: string}
$.serviceAccount: {type: object}
$.serviceAccount.create: {type: boolean}
$.serviceAccount.name: {type: string}
$.serviceAccount.annotations: {type: object}
$.rbac: {type: object}
$.rbac.create: {type: boolean}
$.leaderElection: {type: object}
$.leaderElection.enabled: {type: boolean}
$.leaderElection.namespace: {type: string}
$.reconciliation: {type: object}
$.reconciliation.driftDetectionInterval: {type: string, pattern: '^(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))+$'}
$.reconciliation.provisioningTimeout: {type: string, pattern: '^((([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)?$'}
$.reconciliation.maxConcurrentReconciles: {type: [integer, 'null'], minimum: 1}
$.github: {type: object, additionalProperties: false}
$.github.readsPerMinute: {type: [integer, 'null'], minimum: 0}
$.github.writesPerMinute: {type: [integer, 'null'], minimum: 0}
$.logging: {type: object, additionalProperties: false}
$.logging.level: {type: string, enum: ['', debug, info, warning, error]}
$.logging.format: {type: string, enum: ['', json, console]}
$.metrics: {type: object}
$.metrics.enabled: {type: boolean}
$.metrics.secure: {type: boolean}
$.metrics.port: {type: integer, minimum: 1, maximum: 65535}
$.metrics.certSecret: {type: string}
$.metrics.service: {type: object}
$.metrics.service.type: {type: string, enum: [ClusterIP, NodePort, LoadBalancer, ExternalName]}
$.metrics.service.externalName: {type: string}
$.metrics.service.annotations: {type: object}
$.metrics.serviceMonitor: {type: object}
$.metrics.serviceMonitor.enabled: {type: boolean}
$.metrics.serviceMonitor.namespace: {type: string}
$.metrics.serviceMonitor.additionalLabels: {type: object}
$.metrics.serviceMonitor.annotations: {type: object}
$.metrics.serviceMonitor.interval: {type: string}
$.metrics.serviceMonitor.scrapeTimeout: {type: string}
$.metrics.serviceMonitor.bearerTokenFile: {type: string}
$.metrics.serviceMonitor.tlsConfig: {type: object}
$.metrics.serviceMonitor.tlsConfig.insecureSkipVerify: {type: boolean}
$.metrics.readerBinding: {type: object}
$.metrics.readerBinding.enabled: {type: boolean}
$.metrics.readerBinding.subjects: {type: array}
$.metrics.readerBinding.subjects[]: {type: object, required: [kind, name, namespace]}
$.metrics.readerBinding.subjects[].kind: {type: string, enum: [ServiceAccount]}
$.metrics.readerBinding.subjects[].name: {type: string, minLength: 1}
$.metrics.readerBinding.subjects[].namespace: {type: string, minLength: 1}
$.webhook: {type: object, additionalProperties: false}
$.webhook.enabled: {type: boolean}
$.webhook.port: {type: integer, minimum: 1, maximum: 65535}
$.webhook.service: {type: object, additionalProperties: false}
$.webhook.service.type: {type: string, enum: [ClusterIP, NodePort, LoadBalancer]}
$.webhook.service.annotations: {type: object}
$.webhook.service.annotations.*: {type: string}
$.webhook.ingress: {type: object, additionalProperties: false}
$.webhook.ingress.enabled: {type: boolean}
$.webhook.ingress.host: {type: string}
$.webhook.ingress.className: {type: string}
$.webhook.ingress.tlsSecret: {type: string}
$.webhook.ingress.annotations: {type: object}
$.webhook.ingress.annotations.*: {type: string}
$.grafanaDashboard: {type: object, additionalProperties: false}
$.grafanaDashboard.enabled: {type: boolean}
$.grafanaDashboard.namespace: {type: string}
$.grafanaDashboard.labels: {type: object}
$.grafanaDashboard.labels.*: {type: string}
$.grafanaDashboard.annotations: {type: object}
$.grafanaDashboard.annotations.*: {type: string}
$.prometheusRule: {type: object, additionalProperties: false}
$.prometheusRule.enabled: {type: boolean}
$.prometheusRule.namespace: {type: string}
$.prometheusRule.labels: {type: object}
$.prometheusRule.labels.*: {type: string}
$.prometheusRule.annotations: {type: object}
$.prometheusRule.annotations.*: {type: string}
$.networkPolicy: {type: object}
$.networkPolicy.enabled: {type: boolean}
$.networkPolicy.namespaceSelectorLabels: {type: object}
$.networkPolicy.webhookFrom: {type: array}
$.networkPolicy.webhookFrom[]: {type: object}
$.podDisruptionBudget: {type: object, additionalProperties: false}
$.podDisruptionBudget.enabled: {type: boolean}
$.podDisruptionBudget.maxUnavailable: {type: [integer, string], minimum: 0, pattern: '^[0-9]+%$'}
$.podAnnotations: {type: object}
$.podLabels: {type: object}
$.nodeSelector: {type: object}
$.affinity: {type: object}
$.tolerations: {type: array}
$.tolerations[]: {type: object}
$.topologySpreadConstraints: {type: array}
$.topologySpreadConstraints[]: {type: object}
$.priorityClassName: {type: string}
$.extraArgs: {type: array}
$.extraArgs[]: {type: string}
$.extraEnv: {type: array}
$.extraEnv[]: {type: object, required: [name]}
$.extraVolumes: {type: array}
$.extraVolumes[]: {type: object, required: [name]}
$.extraVolumeMounts: {type: array}
$.extraVolumeMounts[]: {type: object, required: [name, mountPath]}
$.podSecurityContext: {type: object}
$.securityContext: {type: object}
$.resources: {type: object}
$.resources.requests: {type: object}
$.resources.limits: {type: object}
$.livenessProbe: {$ref: '#/definitions/probe'}
$.readinessProbe: {$ref: '#/definitions/probe'}
$.startupProbe: {$ref: '#/definitions/probe'}
$.global: {type: object}
$.global.defaultLivenessProbe: {$ref: '#/definitions/probe'}
$.global.defaultReadinessProbe: {$ref: '#/definitions/probe'}
$.global.defaultStartupProbe: {$ref: '#/definitions/probe'}
'#probe': {type: [object, 'null'], additionalProperties: false}
'#probe.exec': {type: [object, 'null'], if: {minProperties: 1}, then: {required: [command]}}
'#probe.grpc': {type: [object, 'null'], if: {minProperties: 1}, then: {required: [port]}}
'#probe.httpGet': {type: [object, 'null'], if: {minProperties: 1}, then: {required: [port]}}
'#probe.tcpSocket': {type: [object, 'null'], if: {minProperties: 1}, then: {required: [port]}}
'#probe.initialDelaySeconds': {type: [integer, 'null'], minimum: 0}
'#probe.periodSeconds': {type: [integer, 'null'], minimum: 1}
'#probe.timeoutSeconds': {type: [integer, 'null'], minimum: 0}
'#probe.successThreshold': {type: [integer, 'null'], minimum: 0}
'#probe.failureThreshold': {type: [integer, 'null'], minimum: 0}
'#probe.terminationGracePeriodSeconds': {type: [integer, 'null'], minimum: 1}
