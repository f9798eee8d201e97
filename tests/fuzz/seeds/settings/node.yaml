node_name: gpu1
poll_interval: 1.5s
runbook_url: https://wiki.example.com/rdma
devices: {include: ["mlx5_*"], open_verbs: yes}
expect: {active_ports: 8, rate_gbps: 400}
findings:
  congestion: {enabled: false}
  path_slow: {hold: 1m30s, rtt_seconds: 0.002}
