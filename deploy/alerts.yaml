# Prometheus alert rules, for a scrape job named sniffgate. List this file under rule_files.
# After a change: promtool test rules deploy/alerts.test.yaml
groups:
  - name: sniffgate
    rules:
      - alert: SniffgateDown
        expr: up{job="sniffgate"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"

      - alert: SniffgateServerErrors
        expr: |
          sum without (status) (rate(sniffgate_requests_total{status="5xx"}[5m]))
            / sum without (status) (rate(sniffgate_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "More than 5% of the responses on route {{ $labels.route }} are 5xx"

      - alert: SniffgateOriginDown
        expr: sniffgate_origin_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.origin }} cannot be reached"

      - alert: SniffgateOriginMisconfigured
        expr: increase(sniffgate_origin_errors_total{kind=~"tls|invalid"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "An origin failed with {{ $labels.kind }}, which seldom mends itself. The log has the cause"

      - alert: SniffgateReloadFailed
        expr: sniffgate_last_reload_succeeded == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs on its old settings. The log has the cause"

      - alert: SniffgateCertificateExpiresSoon
        expr: sniffgate_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.file }} has less than 14 days left. Renew it, and reload"

      - alert: SniffgateCertificateExpiring
        expr: sniffgate_certificate_expiry_timestamp_seconds - time() < 2 * 86400
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.file }} has less than 2 days left, or has expired. Renew it, and reload"

      - alert: SniffgateConnectionsNearLimit
        expr: sniffgate_open_connections / sniffgate_max_connections > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than 80% of limits.connections are open"

      - alert: SniffgateConnectionsRefused
        expr: increase(sniffgate_refusals_total{reason="too-many-connections"}[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Clients were turned away at limits.connections"
