# README.md in this folder describes an entry.
section: Between nodes
findings:
  port_isolated:
    title: A port reaches no peer while the peers reach each other
    scope: node
    worst: critical
    hold: 500ms
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, no_peer_reachable]
    alert: $port on $node reaches no peer, while its peers reach each other.
    meaning: >-
      This port is ACTIVE but reaches no peer. At least two peers reach other nodes on that rail, and no other node
      failed within 10 s. Every job on the port fails.
    steps:
      - Drain the node.
      - Run `rdmawatch probe PEER`.
      - Check the switch port; on RoCE also the VLAN, routes and host firewall. On a cloud, report and redeploy the VM.

  peer_isolated:
    title: A peer's port reaches no one
    scope: peer, or fabric when other nodes failed with it
    worst: warning
    clear: 2s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable]
    alert: $peer reaches no one, as seen from $port on $node.
    alert_for: 30s
    # Only when the peer, or a dead switch's other victims, do not report it themselves.
    alert_unless:
      - on (job, culprit) label_replace(rdmawatch:node_lately_cut_off, "culprit", "$1", "member", "(.*)")
      - on (job, peer) label_replace(rdmawatch:node_lately_cut_off, "peer", "$1", "member", "(.*)")
      - on (job, scope) rdmawatch:node_lately_cut_off{scope="fabric"}
    meaning: A peer's port is down or reaches no one, so jobs that include it fail. This node is not the cause.
    steps:
      - Run `rdmawatch status` on the peer, and act on its finding.

  no_peer_reachable:
    title: A port reaches no peer, and it is not the only one
    scope: fabric
    worst: critical
    hold: 1s
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing]
    alert: $switch$port on $node reaches no peer, and the cause seems to lie in the fabric.
    meaning: >-
      This port reaches no peer, and the cause seems shared: another node failed within 10 s, the peers reach no one
      either, or the subnet manager changed this port's LID or SM LID in the last 30 s. Draining does not help.
    steps:
      - List the affected nodes with `rdmawatch fleet`.
      - >-
        Check what they share: a switch, a subnet manager, a firewall rule for UDP port 4791.
    limits: >-
      Two unrelated faults within 10 s look the same, until one is repaired or [a map of switches](topology.md) tells
      them apart.

  path_broken:
    title: Two ports do not reach each other
    scope: fabric
    worst: critical
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   fabric_split, partition_mismatch, address_unresolved]
    alert: $port on $node and $peer do not reach each other.
    meaning: >-
      Two ports do not reach each other, though both reach others, so jobs that span the pair fail. `direction` says
      whose packets are lost: this node's (`outbound`), the peer's (`inbound`) or `both`. In a mesh of two nodes, either
      end may be at fault.
    steps:
      - >-
        Trace the route in that direction: `ibtracert` with the two LIDs, or the routes and ACLs between the addresses.
      - Keep jobs from spanning the pair until it is repaired.

  path_partial:
    title: Some of the routes between two ports drop everything
    scope: fabric
    worst: warning
    hold: 1s
    clear: 5s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   path_broken, fabric_split, path_lossy]
    alert: Some flows between $port on $node and $peer are dropped, and others pass.
    meaning: >-
      On RoCE, one of several equal-cost (ECMP) routes between two ports drops everything. Some connections fail at
      random.
    steps:
      - Find the uplink or spine switch that the reporting pairs share, and take it out of the routing.

  fabric_split:
    title: The fabric has fallen into separate groups
    scope: fabric
    worst: critical
    hold: 500ms
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable]
    alert: $switch$port on $node reaches only one group of its peers.
    meaning: The nodes fall into groups that do not reach each other, so jobs that span groups fail.
    steps:
      - >-
        Compare the groups in the evidence with the switches, partitions or scale sets, and repair the links between
        them.
      - If they are separate by design, give each its own peer list.

  partition_mismatch:
    title: Ports share no partition
    scope: fabric, or node when this port alone differs
    worst: critical
    severity: critical; warning when the ports share a partition and only their default P_Keys differ
    hold: 500ms
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing]
    alert: $port on $node shares no P_Key that jobs use with $peer.
    meaning: >-
      The two ports share no P_Key with at least one full member, or NCCL and UCX would choose different ones. Packets
      between them are silently dropped.
    steps:
      - Compare the P_Key values in the evidence, not their indexes. 0x7fff at both ends is not enough.
      - >-
        Correct the partitions in the subnet manager. On Azure, create the VMs in one scale set with a single placement
        group.

  traffic_class_dropped:
    title: One traffic class is dropped and another passes
    scope: fabric
    worst: critical
    severity: critical; warning for a class that is tested only as the default of NCCL or UCX
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   path_broken, fabric_split]
    alert: A traffic class is dropped between $port on $node and $peer, while another passes.
    meaning: >-
      On RoCE, one traffic class fails between two ports while another passes. Jobs in that class fail with `transport
      retry counter exceeded`, though ping works.
    steps:
      - >-
        Look for an ACL on that DSCP, or a priority that stays paused (`ethtool -S`, `dcb pfc show`). No culprit is
        named: if every path of one port has it, start at that port.
      - If no job uses the class, list those in use in `mesh.traffic_class`.

  job_address_missing:
    title: A port lacks the GID or P_Key that jobs are set to use
    scope: node
    worst: warning
    hold: 5s
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, no_usable_gid, no_partition, gid_changed]
    alert: $port on $node lacks the GID or P_Key that jobs are set to use.
    meaning: >-
      `nccl.conf`, `mesh.gid_index` or `mesh.pkey` names a GID or P_Key that this port lacks, or the GID at that index
      is of another kind (IPv4, IPv6, link-local) than on most peers. Jobs with that setting fail here.
    steps:
      - Compare the setting with the port's `gids` and `pkeys` in sysfs, and correct one of them.
    limits: Only a daemon with peers checks this.

  mtu_blackhole:
    title: Small packets pass and full-size ones do not
    scope: fabric; node or peer when one port is the cause
    worst: critical
    severity: critical; warning when the peer is the cause
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   path_broken, fabric_split]
    alert: ${switch}Full-size packets between $port on $node and $peer are dropped.
    alert_unless: ["rdmawatch:symptom_reported_by_port"]
    meaning: Small packets pass and full-size ones do not, so connections stall at their first large message.
    steps:
      - With scope `node`, drain the node and check the MTU of its switch port.
      - Otherwise check each switch on the path. On RoCE, `ping -M do -s SIZE` finds the largest size that passes.
      - Raise the MTU there, or lower it on every node.

  mtu_mismatch:
    title: The two ends of a path have different MTUs
    scope: fabric
    worst: warning
    hold: 5s
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   mtu_blackhole]
    alert: $port on $node has another MTU than $peer.
    meaning: >-
      The two ends of a path have different RDMA MTUs. Programs run slower, or fail on large messages if they do not
      negotiate.
    steps:
      - >-
        Make `active_mtu` in `ibv_devinfo` the same everywhere. On RoCE, an interface MTU of 1500 gives 1024, and 4200
        gives 4096.

  path_lossy:
    title: A path loses packets
    scope: fabric; node or peer when one port is the cause
    worst: warning
    clear: 2s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   path_broken, fabric_split]
    thresholds:
      bursts:
        default: 3
        why: >-
          A reroute can cause two losses; a third is a pattern. [Trains](heartbeat.md#loss) need twice as many.
    alert: ${switch}Packets between $port on $node and $peer are being lost.
    alert_unless: ["rdmawatch:symptom_reported_by_port"]
    meaning: The heartbeat keeps losing packets on this path. Jobs retransmit and lose throughput.
    steps:
      - Look for `link_errors` on the culprit, or else at the links that the lossy paths share. Replace the bad cable.
      - On RoCE, check PFC for the heartbeat's traffic class.

  path_slow:
    title: A path's round trip is far above its usual one
    scope: fabric; node or peer when one port is the cause
    worst: warning
    hold: 3s
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, port_isolated, no_peer_reachable, peer_isolated,
                   path_broken, fabric_split, path_lossy]
    thresholds:
      factor:
        default: 10
        why: Queues under load multiply the round trip by a few, not by ten.
      rtt_seconds:
        default: 0.001
        why: A shorter delay can come from this host's scheduler.
    alert: ${switch}The round trip between $port on $node and $peer is far above its usual one.
    alert_unless: ["rdmawatch:symptom_reported_by_port"]
    meaning: >-
      The round trip stays above 1 ms and above ten times the usual for this path or similar ones. A busy host is not
      the cause.
    steps:
      - Look for `congestion` at both ends, and for pause storms on the switches.
      - >-
        Repair the cause of the queueing: often one slow receiver, or a failed uplink.

  address_unresolved:
    title: A peer's RDMA address gets no ARP or neighbour answer
    scope: fabric
    worst: critical
    hold: 500ms
    clear: 3s
    explained_by: [port_down, no_subnet_manager, device_missing, peer_isolated]
    alert: $port on $node gets no ARP or neighbour answer for $peer.
    meaning: >-
      The peer's RDMA address gets no ARP or neighbour answer (error -110 in rdma_cm). New connections fail; established
      ones may go on.
    steps:
      - Find the failed entry in `ip neigh`.
      - >-
        Compare both interfaces' VLAN, netmask and routes, or on IPoIB their partitions. Look for a filter that drops
        ARP.

  queue_pair_failed:
    title: A port's heartbeat queue pairs fail on this node
    scope: node
    worst: warning
    hold: 1s
    clear: 2s
    explained_by: [port_down, no_subnet_manager, device_missing, verbs_unavailable]
    alert: Heartbeat queue pairs on $port of $node fail locally, so its paths are untested.
    meaning: >-
      The daemon's own queue pairs keep failing locally on this port, so its paths are untested. Jobs may fail for the
      same reason.
    steps:
      - >-
        For `Cannot allocate memory`, set `LimitMEMLOCK=infinity` for rdmawatch, and look in `rdma resource show` for a
        process that has used up the queue pairs.
      - Otherwise read `dmesg`. After firmware errors, reset the adapter.

  inventory_differs:
    title: This node's adapters differ from most peers'
    scope: node
    worst: info
    hold: 30s
    clear: 5s
    meaning: >-
      This node's device names, rates, firmware or GID index differ from most peers'. Jobs that set a device name or GID
      index can fail here.
    steps:
      - Bring the node in line, unless a rolling upgrade is under way.

  no_peer_answers:
    title: No peer answers over the management network
    scope: fabric
    worst: warning
    hold: 2s
    clear: 20s
    alert: $node gets no TCP answer from any peer. This says nothing about RDMA.
    meaning: >-
      No peer answers over TCP: the management network has failed, or all the peers' daemons have. The heartbeat judges
      nothing meanwhile. Jobs may be unaffected, so do not drain.
    steps:
      - If one node reports it, check its management interface and firewall.
      - If many do, check the management switches. The evidence lists the peers that still answer over RDMA.

  peer_agent_down:
    title: A peer's daemon does not answer
    scope: peer
    worst: warning
    severity: >-
      warning; info if the peer stopped cleanly, is in maintenance, was never seen, or has refused this node for under a
      minute
    hold: 2s
    explained_by: [no_peer_answers]
    alert: $node gets no TCP answer from $peer. This says nothing about RDMA.
    meaning: >-
      The peer's daemon does not answer over TCP, or refuses this node, so paths to it are untested. This says nothing
      about RDMA.
    steps:
      - Check that the host is up, then `systemctl status rdmawatch` and TCP port 19684.
      - Check that both have the same key and peer list. Remove a retired host from the list.
