# Copy to /etc/grafana/provisioning/dashboards/rdmawatch.yml.
apiVersion: 1
providers:
  - name: rdmawatch
    folder: RDMA
    type: file
    allowUiUpdates: false
    options:
      path: /usr/share/rdmawatch/dashboards
