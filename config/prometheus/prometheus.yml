# An example to merge into your own prometheus.yml.
global:
  external_labels:
    cluster: example  # If the daemons push, give them the same in alertmanager.labels.

rule_files:
  - rdmawatch.rules.yml
  - dashboards.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["localhost:9093"]

scrape_configs:
  # A job for each fabric or scale set, with a name that starts with "rdmawatch".
  - job_name: rdmawatch
    scrape_interval: 15s
    static_configs:
      - targets: ["gpu001:19683", "gpu002:19683"]
