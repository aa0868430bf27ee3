# Example Prometheus rules for the metrics of --listen.
groups:
  - name: ocp-watchdog
    rules:
      - alert: OpenShiftBlocked
        expr: ocp_watchdog_finding{severity="blocker"} == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.id }} stands; see `ocp-watchdog explain {{ $labels.id }}`"}
      - alert: OpenShiftAPIUnreachable
        expr: ocp_watchdog_api_up == 0 and on (instance) ocp_watchdog_stage{stage="waiting-for-api"} == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "The API answered once, and has not for ten minutes"}
      - alert: KubeletCSRsHeld
        expr: ocp_watchdog_csrs_held > 0
        for: 20m
        labels: {severity: warning}
        annotations: {summary: "Kubelet CSRs are being held; `ocp-watchdog status` says why"}
      - alert: WatchdogBudgetSpent
        expr: ocp_watchdog_remedy_attempts >= ocp_watchdog_remedy_max_attempts
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.remedy }} has no attempts left"}
      - alert: WatchdogCannotAct
        expr: ocp_watchdog_ledger_unusable == 1 or ocp_watchdog_paused == 1
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The watchdog is paused, or its ledger is unusable"}
