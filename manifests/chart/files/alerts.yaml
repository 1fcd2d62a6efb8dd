# Alerts for github-platform-operator, as a Prometheus rule file.
#
# No rule names a job. The operator is recognised by its build_info series, and the leader by the
# condition series, which only a leader exports. Both hold with and without --leader-elect.
# Each runbook_url is relative to the root of the repository.
groups:
  - name: github-platform-operator
    rules:
      - alert: GitHubOperatorAbsent
        expr: absent(github_platform_operator_build_info)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Prometheus can scrape no replica of the GitHub operator.
          runbook_url: docs/troubleshooting.md#githuboperatorabsent

      - alert: GitHubOperatorNoLeader
        expr: |
          count by (cluster, namespace, job) (github_platform_operator_build_info)
          unless
          count by (cluster, namespace, job) (github_platform_operator_condition)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The GitHub operator is running, but no replica leads, so nothing is applied.
          runbook_url: docs/troubleshooting.md#githuboperatornoleader

      - alert: GitHubOperatorSeveralLeaders
        expr: |
          count by (cluster, namespace, job) (
            github_platform_operator_condition{condition="Healthy"}
          ) > 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} replicas of the GitHub operator are acting at once."
          runbook_url: docs/troubleshooting.md#githuboperatorseveralleaders

      - alert: GitHubOperatorCannotWork
        expr: |
          min by (cluster, namespace, job, check) (
            github_platform_operator_health_check{check=~"WatchesCurrent|CredentialsAccepted|GitHubReachable"}
            unless github_platform_operator_health_check_ignored == 1
          ) == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The GitHub operator cannot apply changes, because {{ $labels.check }} is failing.
          runbook_url: docs/troubleshooting.md#githuboperatorcannotwork

      - alert: GitHubOperatorRemovalsHeld
        expr: |
          max by (cluster, namespace, job) (github_platform_operator_removals{state="held"}) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} removals from GitHub pass the limits, and wait for a decision."
          runbook_url: docs/troubleshooting.md#githuboperatorremovalsheld

      - alert: GitHubOperatorUndeclaredFound
        expr: |
          max by (cluster, namespace, job, kind, collection) (github_platform_operator_undeclared) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "No object declares {{ $value }} of the {{ $labels.collection }} that {{ $labels.kind }} watches."
          runbook_url: docs/troubleshooting.md#githuboperatorundeclaredfound

      - alert: GitHubOperatorUndeclaredUnknown
        expr: |
          max by (cluster, namespace, job, kind, collection) (github_platform_operator_undeclared_unread) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} {{ $labels.kind }} objects cannot tell which {{ $labels.collection }} are undeclared."
          runbook_url: docs/troubleshooting.md#githuboperatorundeclaredunknown

      # Every other check, so that one added later is covered.
      - alert: GitHubOperatorUnhealthy
        expr: |
          min by (cluster, namespace, job, check) (
            github_platform_operator_health_check{check!~"WatchesCurrent|CredentialsAccepted|GitHubReachable|RemovalsWithinLimits"}
            unless github_platform_operator_health_check_ignored == 1
          ) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The GitHub operator's health check {{ $labels.check }} is failing.
          runbook_url: docs/troubleshooting.md#githuboperatorunhealthy

      - alert: GitHubOperatorNotConverged
        expr: |
          min by (cluster, namespace, job) (
            github_platform_operator_condition{condition="Converged"}
          ) == 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: For an hour, some change in Kubernetes has been waiting to reach GitHub.
          runbook_url: docs/troubleshooting.md#githuboperatornotconverged

      # The gauges keep the last response's figures, which mean nothing once the quota has reset.
      - alert: GitHubOperatorQuotaLow
        expr: |
          min by (cluster, namespace, job, resource) (
            github_platform_operator_github_rate_limit_remaining
            / github_platform_operator_github_rate_limit_limit
            and github_platform_operator_github_rate_limit_reset_timestamp_seconds > time()
          ) < 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of GitHub's {{ $labels.resource }} quota is left."
          runbook_url: docs/troubleshooting.md#githuboperatorquotalow

      - alert: GitHubOperatorIntervalStretched
        expr: |
          max by (cluster, namespace, job) (github_platform_operator_drift_interval_stretch_ratio) > 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: GitHub's quota makes drift checks {{ $value }} times as far apart as configured.
          runbook_url: docs/troubleshooting.md#githuboperatorintervalstretched

      # The window is shorter than `for`, so one limit, which the operator sits out, is no alert.
      - alert: GitHubOperatorRateLimited
        expr: |
          sum by (cluster, namespace, job) (
            increase(github_platform_operator_github_rate_limit_events_total[20m])
          ) > 0
        for: 45m
        labels:
          severity: warning
        annotations:
          summary: The GitHub operator keeps running into rate limits.
          runbook_url: docs/troubleshooting.md#githuboperatorratelimited

      # `or`, not `+`: the series of a status code exists only once GitHub has sent that code.
      - alert: GitHubOperatorRequestsFailing
        expr: |
          sum by (cluster, namespace, job) (
            rate(github_platform_operator_github_api_requests_total{status_code=~"5.."}[10m])
            or rate(github_platform_operator_github_api_transport_errors_total[10m])
          )
          /
          sum by (cluster, namespace, job) (
            rate(github_platform_operator_github_api_requests_total[10m])
            or rate(github_platform_operator_github_api_transport_errors_total[10m])
          ) > 0.2
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to GitHub get a server error or no response."
          runbook_url: docs/troubleshooting.md#githuboperatorrequestsfailing

      - alert: GitHubOperatorDriftRecurring
        expr: |
          sum by (cluster, namespace, job, kind) (
            increase(github_platform_operator_changes_total{cause="drift"}[30m])
          ) > 0
        for: 2h
        labels:
          severity: info
        annotations:
          summary: Something keeps changing what {{ $labels.kind }} objects manage in GitHub.
          runbook_url: docs/troubleshooting.md#githuboperatordriftrecurring

      # Other operators export the series of the next two rules too, hence the join.
      - alert: GitHubOperatorInternalError
        expr: |
          sum by (cluster, namespace, job, controller) (
            increase(controller_runtime_reconcile_panics_total[30m])
            and on (cluster, job, instance) github_platform_operator_build_info
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.controller }} controller met a bug.
          runbook_url: docs/troubleshooting.md#githuboperatorinternalerror

      # The join looks back, because a replica in a crash loop is mostly down.
      - alert: GitHubOperatorRestarting
        expr: |
          max by (cluster, namespace, job, instance) (
            changes(process_start_time_seconds[30m])
            and on (cluster, job, instance) max_over_time(github_platform_operator_build_info[30m])
          ) >= 3
        labels:
          severity: warning
        annotations:
          summary: A replica of the GitHub operator has restarted {{ $value }} times in 30 minutes.
          runbook_url: docs/troubleshooting.md#githuboperatorrestarting

      - alert: GitHubOperatorEventLoopSlow
        expr: |
          histogram_quantile(0.99, sum by (cluster, namespace, job, instance, le) (
            rate(github_platform_operator_event_loop_lag_seconds_bucket[10m])
          )) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The GitHub operator's event loop runs over a second late.
          runbook_url: docs/troubleshooting.md#githuboperatoreventloopslow
