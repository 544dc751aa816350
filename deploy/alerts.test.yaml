# Each alert of alerts.yaml: quiet before its cause, and then firing. A check with no exp_alerts expects none.
rule_files: [alerts.yaml]
tests:
  - name: one missed scrape is no outage
    interval: 1m
    input_series:
      - series: up{job="sniffgate", instance="a"}
        values: 1 0 1 0 0 0 1
    alert_rule_test:
      - {eval_time: 1m, alertname: SniffgateDown}
      - eval_time: 5m
        alertname: SniffgateDown
        exp_alerts:
          - exp_labels: {severity: critical, job: sniffgate, instance: a}
            exp_annotations: {summary: "a does not answer scrapes"}
      - {eval_time: 6m, alertname: SniffgateDown}

  - name: a failing route shows beside a busy and an idle one
    interval: 1m
    input_series:
      - series: sniffgate_requests_total{route="a", status="2xx"}
        values: 0+90x20
      - series: sniffgate_requests_total{route="a", status="5xx"}
        values: 0+10x20
      - series: sniffgate_requests_total{route="busy", status="2xx"}
        values: 0+9900x20
      - series: sniffgate_requests_total{route="busy", status="5xx"}
        values: 0+100x20
      - series: sniffgate_requests_total{route="idle", status="5xx"}
        values: 0x20
    alert_rule_test:
      - {eval_time: 4m, alertname: SniffgateServerErrors}
      - eval_time: 10m
        alertname: SniffgateServerErrors
        exp_alerts:
          - exp_labels: {severity: critical, route: a}
            exp_annotations: {summary: "More than 5% of the responses on route a are 5xx"}

  - name: one origin of two is lost, and comes back
    interval: 1m
    input_series:
      - series: sniffgate_origin_up{origin="a"}
        values: 1 0 0 0 1
      - series: sniffgate_origin_up{origin="b"}
        values: 1x4
    alert_rule_test:
      - {eval_time: 2m, alertname: SniffgateOriginDown}
      - eval_time: 3m
        alertname: SniffgateOriginDown
        exp_alerts:
          - exp_labels: {severity: warning, origin: a}
            exp_annotations: {summary: "a cannot be reached"}
      - {eval_time: 4m, alertname: SniffgateOriginDown}

  - name: the very first TLS failure shows
    interval: 1m
    input_series:
      - series: sniffgate_origin_errors_total{kind="tls"}
        values: 0 0 0 1x20
      - series: sniffgate_origin_errors_total{kind="closed"}
        values: 0+1x23
    alert_rule_test:
      - {eval_time: 2m, alertname: SniffgateOriginMisconfigured}
      - eval_time: 3m
        alertname: SniffgateOriginMisconfigured
        exp_alerts:
          - exp_labels: {severity: warning, kind: tls}
            exp_annotations: {summary: "An origin failed with tls, which seldom mends itself. The log has the cause"}
      - {eval_time: 15m, alertname: SniffgateOriginMisconfigured}

  - name: a failed reload shows until a good one
    interval: 1m
    input_series:
      - series: sniffgate_last_reload_succeeded{instance="a"}
        values: 1 0x30 1
    alert_rule_test:
      - {eval_time: 2m, alertname: SniffgateReloadFailed}
      - eval_time: 31m
        alertname: SniffgateReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a runs on its old settings. The log has the cause"}
      - {eval_time: 32m, alertname: SniffgateReloadFailed}

  - name: a certificate of 14 days and 2 minutes, which is then renewed
    interval: 1m
    input_series:
      - series: sniffgate_certificate_expiry_timestamp_seconds{file="a.pem"}
        values: 1209720x4 7776000
    alert_rule_test:
      - {eval_time: 1m, alertname: SniffgateCertificateExpiresSoon}
      - eval_time: 3m
        alertname: SniffgateCertificateExpiresSoon
        exp_alerts:
          - exp_labels: {severity: warning, file: a.pem}
            exp_annotations: {summary: "a.pem has less than 14 days left. Renew it, and reload"}
      - {eval_time: 5m, alertname: SniffgateCertificateExpiresSoon}

  - name: a certificate of 2 days and 2 minutes
    interval: 1m
    input_series:
      - series: sniffgate_certificate_expiry_timestamp_seconds{file="a.pem"}
        values: 172920x4
    alert_rule_test:
      - {eval_time: 1m, alertname: SniffgateCertificateExpiring}
      - eval_time: 3m
        alertname: SniffgateCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: critical, file: a.pem}
            exp_annotations: {summary: "a.pem has less than 2 days left, or has expired. Renew it, and reload"}

  - name: connections stay high
    interval: 1m
    input_series:
      - series: sniffgate_open_connections
        values: 80x6 81x6
      - series: sniffgate_max_connections
        values: 100x13
    alert_rule_test:
      - {eval_time: 6m, alertname: SniffgateConnectionsNearLimit}
      - eval_time: 13m
        alertname: SniffgateConnectionsNearLimit
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "More than 80% of limits.connections are open"}

  - name: the very first refused connection shows
    interval: 1m
    input_series:
      - series: sniffgate_refusals_total{reason="too-many-connections"}
        values: 0 0 1 1
      - series: sniffgate_refusals_total{reason="no-route"}
        values: 0+9x3
    alert_rule_test:
      - {eval_time: 1m, alertname: SniffgateConnectionsRefused}
      - eval_time: 2m
        alertname: SniffgateConnectionsRefused
        exp_alerts:
          - exp_labels: {severity: critical, reason: too-many-connections}
            exp_annotations: {summary: "Clients were turned away at limits.connections"}
