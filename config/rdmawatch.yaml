## Settings of rdmawatch. Every key is optional; docs/settings.md describes them all.
## To set one, remove the # from its line and from the section above it.
## Then run `rdmawatch check-config`, and `systemctl reload rdmawatch`.
## A value shown is the default, unless its comment says "for example".

## The name in metrics and alerts. Default: the host name. For example:
#node_name: gpu001
#poll_interval: 1s
## Holds what was learned about this node's ports.
#state_dir: /var/lib/rdmawatch
## Your own copy of the runbook, for alerts to link to. Default: the daemon's /runbook. For example:
#runbook_url: https://wiki.example.com/rdma/runbook

## Globs over device names; `auxiliary` and `fabric` also take device/port.
#devices:
#  include: ["*"]
##   Never read.
#  exclude: []
##   Exported, but never judged or meshed.
#  auxiliary: []
##   Always judged. The role of a port in neither list is detected.
#  fabric: []
##   false: open no verbs device, so that the driver can be unloaded unannounced. That rules out peers.
#  open_verbs: true

## Optional readings. `rdmawatch status` says when one cannot be taken.
#signals:
#  kernel_log: true
#  lossless_ethernet: true
#  gpudirect: true
#  bit_errors: true
#  modules: true
#  temperature: true
##   Where rdmawatch-inspect.timer leaves what needs root.
#  inspection_file: /run/rdmawatch-inspect/inspection.json

## Without these, they are learned from this node's history, its like cards and its peers. For example:
#expect:
#  active_ports: 8
#  rate_gbps: 400

#metrics:
##   Also export node_exporter's node_infiniband_* series.
#  node_exporter_names: false

#history:
##   The most that `rdmawatch history` keeps in state_dir.
#  size_mib: 8

#jobs:
##   Name Slurm jobs and Kubernetes pods over HTTP and in metrics too.
#  names_over_http: false

#status_page:
##   Show every member on this node's page. Whoever can open the page then sees the whole fleet's faults.
#  fleet: false
##   The members are asked at most this often, and only while someone looks.
#  fleet_interval: 30s
##   Where the page links to for another member. Default: that host, with this daemon's port. For example:
#  node_url: https://proxy.example.com/rdmawatch/{node}/

## The heartbeat between nodes is off until peers are set. Give every node the same list, itself included.
#mesh:
##   Any one of these three is enough. For example:
#  peers: ["gpu[001-128]", "10.0.0.7"]
#  peers_file: /etc/rdmawatch/peers
#  peers_dns: rdmawatch.monitoring.svc
##   `rdmawatch keygen` makes a key; every node needs the same one. For example:
#  key_file: /etc/rdmawatch/mesh.key
##   Instead of a key: no TLS, and any user of a listed host can pose as its daemon.
#  insecure: false
##   The control channel's TCP address and port. Empty: all addresses.
#  listen_address: ""
#  port: 19684
#  interval: 500ms
#  neighbours: 8
##   How often one of the other members is tested too. 0: never.
#  sweep_interval: 10s
##   Also test from each rail to another. Only where all rails are one network.
#  cross_rail: false
##   Whether `rdmawatch test --bandwidth` may put load on this node.
#  bandwidth_test: true
##   With a map, findings name the switch. Slurm's file, or entries of your own. For example:
#  topology_file: /etc/slurm/topology.conf
#  topology:
#    - {switch: leaf07, nodes: "gpu[001-032]", ports: [mlx5_0, mlx5_1]}
##   Ask lldpd for the switch of each RoCE port. The service then needs two groups: see docs/topology.md.
#  lldp: false
##   In a Kubernetes pod: the Service whose nodes are members, and the Node's labels that name its switch. For example:
#  peers_service: rdmawatch
#  switch_labels: [network.topology.nvidia.com/leaf]
##   Beats use what jobs use: what this file says ("": none), else the defaults of NCCL and UCX.
#  nccl_conf: /etc/nccl.conf
##   Where jobs are set up in another way, say so here. For example:
#  traffic_class: [0, 106]
#  service_level: 0
#  gid_index: 3
#  pkey: 0x8001

## Sends findings straight to Alertmanager, which is quicker than Prometheus's rules. For example:
#alertmanager:
#  urls: ["http://alertmanager:9093"]
#  labels: {cluster: west}
##   Either a user and password, or a token.
#  username: rdmawatch
#  password_file: /etc/rdmawatch/alertmanager.password
#  bearer_token_file: /etc/rdmawatch/alertmanager.token
##   For https: the authority to trust, and a client certificate.
#  ca_file: /etc/rdmawatch/ca.pem
#  cert_file: /etc/rdmawatch/client.pem
#  key_file: /etc/rdmawatch/client.key

## The Helm chart sets these: see docs/kubernetes.md.
#kubernetes:
#  node_condition: false
#  condition_hold: 30s
#  condition_clear: 1m
#  service_account_dir: /var/run/secrets/kubernetes.io/serviceaccount
##   Default: what a pod's environment says. For example:
#  api_url: https://10.0.0.1:6443

## Each finding takes `enabled`, `hold`, `clear` and its own thresholds. For example:
#findings:
#  congestion:
#    enabled: false
#  path_slow:
#    hold: 10s
#    rtt_seconds: 0.002
