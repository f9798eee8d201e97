mesh:
  peers: &all ["gpu[1-4]", "192.0.2.7:2000"]
  key_file: mesh.key
  listen_address: 192.0.2.1
  traffic_class: [0, 106]
  pkey: 0x8001
  topology: [{switch: a, nodes: *all}]
alertmanager: {urls: ["http://alerts.example.com:9093"], labels: {cluster: west}}
kubernetes: {node_condition: true, condition_hold: 30s}
