# Recorded by tests/release/record.py. Do not edit.
chart, defaults:
  ServiceAccount operators/github-platform-operator: {}
  ClusterRole github-platform-operator-editor: {}
  ClusterRole github-platform-operator-manager: {}
  ClusterRole github-platform-operator-metrics-auth: {}
  ClusterRole github-platform-operator-metrics-reader: {}
  ClusterRole github-platform-operator-organization: {}
  ClusterRole github-platform-operator-pipeline: {}
  ClusterRole github-platform-operator-rulesets: {}
  ClusterRole github-platform-operator-viewer: {}
  ClusterRoleBinding github-platform-operator-manager: {role: github-platform-operator-manager}
  ClusterRoleBinding github-platform-operator-metrics-auth: {role: github-platform-operator-metrics-auth}
  ClusterRoleBinding github-platform-operator-organization: {role: github-platform-operator-organization}
  ClusterRoleBinding github-platform-operator-rulesets: {role: github-platform-operator-rulesets}
  Role operators/github-platform-operator-leader-election: {}
  Role operators/github-platform-operator-operator-condition: {}
  RoleBinding operators/github-platform-operator-leader-election: {role: github-platform-operator-leader-election}
  RoleBinding operators/github-platform-operator-operator-condition: {role: github-platform-operator-operator-condition}
  Service operators/github-platform-operator-metrics:
    selector: '{"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "github-platform-operator", "app.kubernetes.io/name": "github-platform-operator"}'
    ports: {https: 8443}
  Deployment operators/github-platform-operator:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "github-platform-operator", "app.kubernetes.io/name": "github-platform-operator"}}'
    containers: {manager: {healthz: 8081, metrics: 8443}}
chart, everything on:
  NetworkPolicy operators/ops-github-platform-operator-metrics:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}}'
  PodDisruptionBudget operators/ops-github-platform-operator:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}}'
  ServiceAccount operators/ops-github-platform-operator: {}
  ConfigMap operators/ops-github-platform-operator-dashboard: {}
  ClusterRole ops-github-platform-operator-editor: {}
  ClusterRole ops-github-platform-operator-manager: {}
  ClusterRole ops-github-platform-operator-metrics-auth: {}
  ClusterRole ops-github-platform-operator-metrics-reader: {}
  ClusterRole ops-github-platform-operator-organization: {}
  ClusterRole ops-github-platform-operator-pipeline: {}
  ClusterRole ops-github-platform-operator-rulesets: {}
  ClusterRole ops-github-platform-operator-viewer: {}
  ClusterRoleBinding ops-github-platform-operator-manager: {role: ops-github-platform-operator-manager}
  ClusterRoleBinding ops-github-platform-operator-metrics-auth: {role: ops-github-platform-operator-metrics-auth}
  ClusterRoleBinding ops-github-platform-operator-metrics-reader-binding: {role: ops-github-platform-operator-metrics-reader}
  ClusterRoleBinding ops-github-platform-operator-organization: {role: ops-github-platform-operator-organization}
  ClusterRoleBinding ops-github-platform-operator-rulesets: {role: ops-github-platform-operator-rulesets}
  Role operators/ops-github-platform-operator-leader-election: {}
  Role operators/ops-github-platform-operator-operator-condition: {}
  RoleBinding operators/ops-github-platform-operator-leader-election: {role: ops-github-platform-operator-leader-election}
  RoleBinding operators/ops-github-platform-operator-operator-condition: {role: ops-github-platform-operator-operator-condition}
  Service operators/ops-github-platform-operator-metrics:
    selector: '{"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}'
    ports: {https: 8443}
  Service operators/ops-github-platform-operator-webhook:
    selector: '{"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}'
    ports: {http: 8082}
  Deployment operators/ops-github-platform-operator:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}}'
    containers: {manager: {healthz: 8081, metrics: 8443, webhook: 8082}}
  Ingress operators/ops-github-platform-operator-webhook: {}
  PrometheusRule operators/ops-github-platform-operator: {}
  ServiceMonitor operators/ops-github-platform-operator:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "metrics", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}}'
chart, nameOverride:
  ServiceAccount operators/ops-short: {}
  ClusterRole ops-short-editor: {}
  ClusterRole ops-short-manager: {}
  ClusterRole ops-short-metrics-auth: {}
  ClusterRole ops-short-metrics-reader: {}
  ClusterRole ops-short-organization: {}
  ClusterRole ops-short-pipeline: {}
  ClusterRole ops-short-rulesets: {}
  ClusterRole ops-short-viewer: {}
  ClusterRoleBinding ops-short-manager: {role: ops-short-manager}
  ClusterRoleBinding ops-short-metrics-auth: {role: ops-short-metrics-auth}
  ClusterRoleBinding ops-short-organization: {role: ops-short-organization}
  ClusterRoleBinding ops-short-rulesets: {role: ops-short-rulesets}
  Role operators/ops-short-leader-election: {}
  Role operators/ops-short-operator-condition: {}
  RoleBinding operators/ops-short-leader-election: {role: ops-short-leader-election}
  RoleBinding operators/ops-short-operator-condition: {role: ops-short-operator-condition}
  Service operators/ops-short-metrics:
    selector: '{"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "short"}'
    ports: {https: 8443}
  Deployment operators/ops-short:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "short"}}'
    containers: {manager: {healthz: 8081, metrics: 8443}}
chart, fullnameOverride:
  ServiceAccount operators/full: {}
  ClusterRole full-editor: {}
  ClusterRole full-manager: {}
  ClusterRole full-metrics-auth: {}
  ClusterRole full-metrics-reader: {}
  ClusterRole full-organization: {}
  ClusterRole full-pipeline: {}
  ClusterRole full-rulesets: {}
  ClusterRole full-viewer: {}
  ClusterRoleBinding full-manager: {role: full-manager}
  ClusterRoleBinding full-metrics-auth: {role: full-metrics-auth}
  ClusterRoleBinding full-organization: {role: full-organization}
  ClusterRoleBinding full-rulesets: {role: full-rulesets}
  Role operators/full-leader-election: {}
  Role operators/full-operator-condition: {}
  RoleBinding operators/full-leader-election: {role: full-leader-election}
  RoleBinding operators/full-operator-condition: {role: full-operator-condition}
  Service operators/full-metrics:
    selector: '{"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}'
    ports: {https: 8443}
  Deployment operators/full:
    selector: '{"matchLabels": {"app.kubernetes.io/component": "controller-manager", "app.kubernetes.io/instance": "ops", "app.kubernetes.io/name": "github-platform-operator"}}'
    containers: {manager: {healthz: 8081, metrics: 8443}}
kustomize:
  Namespace github-platform-operator-system: {}
  CustomResourceDefinition githubactionssecrets.github.k8sready.com: {}
  CustomResourceDefinition githubactionsvariables.github.k8sready.com: {}
  CustomResourceDefinition githubenvironments.github.k8sready.com: {}
  CustomResourceDefinition githuboperatorstatuses.github.k8sready.com: {}
  CustomResourceDefinition githuborganizationmembers.github.k8sready.com: {}
  CustomResourceDefinition githubproviderconfigs.github.k8sready.com: {}
  CustomResourceDefinition githubrepositories.github.k8sready.com: {}
  CustomResourceDefinition githubrepositorycollaborators.github.k8sready.com: {}
  CustomResourceDefinition githubrepositoryrulesets.github.k8sready.com: {}
  CustomResourceDefinition githubrepositoryteamaccesses.github.k8sready.com: {}
  CustomResourceDefinition githubteammemberships.github.k8sready.com: {}
  CustomResourceDefinition githubteams.github.k8sready.com: {}
  ServiceAccount github-platform-operator-system/github-platform-operator-controller-manager: {}
  Role github-platform-operator-system/github-platform-operator-leader-election-role: {}
  Role github-platform-operator-system/github-platform-operator-operator-condition-role: {}
  ClusterRole github-platform-operator-editor: {}
  ClusterRole github-platform-operator-githubrepository-admin-role: {}
  ClusterRole github-platform-operator-githubrepository-editor-role: {}
  ClusterRole github-platform-operator-githubrepository-viewer-role: {}
  ClusterRole github-platform-operator-manager-role: {}
  ClusterRole github-platform-operator-metrics-auth-role: {}
  ClusterRole github-platform-operator-metrics-reader: {}
  ClusterRole github-platform-operator-pipeline: {}
  ClusterRole github-platform-operator-viewer: {}
  RoleBinding github-platform-operator-system/github-platform-operator-leader-election-rolebinding: {role: github-platform-operator-leader-election-role}
  RoleBinding github-platform-operator-system/github-platform-operator-operator-condition-rolebinding: {role: github-platform-operator-operator-condition-role}
  ClusterRoleBinding github-platform-operator-manager-rolebinding: {role: github-platform-operator-manager-role}
  ClusterRoleBinding github-platform-operator-metrics-auth-rolebinding: {role: github-platform-operator-metrics-auth-role}
  Service github-platform-operator-system/github-platform-operator-controller-manager-metrics-service: {selector: '{"app.kubernetes.io/name": "github-platform-operator", "control-plane": "controller-manager"}', ports: {https: 8443}}
  Deployment github-platform-operator-system/github-platform-operator-controller-manager:
    selector: '{"matchLabels": {"app.kubernetes.io/name": "github-platform-operator", "control-plane": "controller-manager"}}'
    containers: {manager: {healthz: 8081, metrics: 8443}}
