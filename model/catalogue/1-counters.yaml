# README.md in this folder describes an entry.
section: Counters
findings:
  traffic_blackhole:
    title: A port sends and nothing comes back
    scope: fabric
    worst: critical
    severity: warning; critical after a minute, or if the port has never received traffic
    clear: 5s
    explained_by: [port_down, port_isolated, no_peer_reachable, partition_mismatch]
    thresholds:
      timeouts:
        default: 3
        why: One or two are a lost packet; three are a dying connection.
      window_seconds:
        default: 15
        why: >-
          Three of NCCL's default ACK timeouts, 4.3 s apart, fit in it.
      stray_packets:
        default: 4
        why: Management packets reach even a port that is cut off from its peers.
      critical_seconds:
        default: 60
        why: A connection whose peer died gives up within about 35 s, so a minute means new ones fail too.
      ever_received_packets:
        default: 10
        why: A port that has completed one exchange has received more than this.
    alert: $port on $node has ACK timeouts and receives nothing.
    meaning: >-
      The port is ACTIVE and sends, but nothing comes back: three ACK timeouts in 15 s (or evenly spaced, up to 75 s
      apart) with no unicast packet received. Jobs hang, then fail with `transport retry counter exceeded (12)`.
    steps:
      - >-
        Find the job: `rdmawatch status` lists the processes on the port. If it was just cancelled or its other end
        killed, the warning clears in about 20 s.
      - Run `rdmawatch probe PEER`.
      - >-
        On InfiniBand, put both ends in one partition; on Azure, in one scale set or availability set. On RoCE, use
        routable GIDs of one version, and allow UDP port 4791.
    limits: >-
      With `NCCL_IB_TIMEOUT` of 21 or more, a dying job can be critical: set `critical_seconds` to ten times the
      timeout. Above 24, also set `window_seconds` to four times. Without multicast counters, steady multicast hides the
      fault. The heartbeat has none of these limits.

  connection_stalled:
    title: A connection gets no answer while heartbeats reach other nodes
    scope: fabric
    worst: info
    clear: 5s
    explained_by: [traffic_blackhole, port_down]
    meaning: >-
      A job's connection times out while the port's heartbeats pass. Its other end is gone, or that one path is faulty.
      The daemon tests every member, and the summary says if it found a broken path.
    steps:
      - Check that the peers of the processes that `rdmawatch status` lists still run. End leftover processes.
      - >-
        If they run, try `rdmawatch probe PEER`. The job may use another GID, partition or traffic class than the
        heartbeat.

  transport_errors:
    title: A lasting share of packets is sent again
    scope: fabric
    worst: warning
    hold: 25s
    clear: 30s
    explained_by: [traffic_blackhole, connection_stalled, port_down, port_isolated, no_peer_reachable]
    thresholds:
      ratio:
        default: 0.001
        why: Each loss resends all that was in flight, so one in a thousand already costs much of the throughput.
      errors_per_second:
        default: 1
        why: On a nearly idle port, a rare error would be a large share.
    alert: $port on $node keeps retransmitting.
    meaning: For half a minute, at least 0.1 % of the packets sent have needed retransmission. Jobs slow down.
    steps:
      - If few nodes report it, look for `link_errors` on them and their peers.
      - If many do, check the switches' discard counters. On RoCE, check PFC and ECN along the whole path.

  congestion:
    title: A port is congested
    scope: fabric
    worst: warning
    severity: info; warning when packets keep being discarded
    hold: 20s
    clear: 30s
    explained_by: [port_down, pause_storm, lossless_discards]
    thresholds:
      wait_ticks_per_second:
        default: 1000000
        why: A tick is some nanoseconds, so this is in the order of 1 % of the time.
      cnps_per_second:
        default: 1000
        why: Fewer congestion notifications hardly slow a flow.
      pauses_per_second:
        default: 100
        why: A pause lasts under a millisecond at 100 Gb/s, so fewer cost little.
      discards_per_second:
        default: 1
        why: A lossless fabric should discard nothing; this leaves room for a stray packet.
    alert: $port on $node keeps discarding packets.
    meaning: >-
      The port waits to send, exchanges congestion notifications or pause frames, or discards packets. All but discards
      are routine under load.
    steps:
      - Look for many senders to one receiver, or a receiver with `pcie_degraded` or `link_degraded`.
      - For discards on RoCE, check that PFC is on for that class at both ends.

  link_errors:
    title: A link has physical errors
    scope: node
    worst: critical
    severity: warning above 12 errors an hour, critical above 120
    clear: 10s
    explained_by: [port_down]
    thresholds:
      warning_per_hour:
        default: 12
        why: >-
          A tenth of the critical rate: time to plan a cable change.
      critical_per_hour:
        default: 120
        why: NVIDIA's monitor treats more than 120 symbol errors an hour as fatal.
      recoveries_per_hour:
        default: 2
        why: Each recovery, integrity error or overrun stands for a burst of errors and stalls the link.
    alert: $port on $node counts physical errors. Check its cable and transceivers.
    meaning: >-
      The link has symbol errors, CRC errors or damaged packets, or has retrained more than twice in an hour. It is
      likely to drop. Old totals and errors around a link drop do not count.
    steps:
      - Check `mlxlink -d DEVICE -m -c` and the switch port's counters.
      - Clean and reseat both ends; then replace the cable.
      - Run `rdmawatch retire --forget PORT`, or wait an hour for the finding to clear.

  link_flapping:
    title: A link keeps dropping
    scope: node
    worst: critical
    severity: warning at 3 drops in 24 hours, critical at 5
    clear: 5s
    thresholds:
      warning_drops:
        default: 3
        why: Changing a cable drops a link once or twice.
      critical_drops:
        default: 5
        why: Azure's health check fails a node at 5 carrier losses in 24 hours.
      window_seconds:
        default: 86400
        why: The same 24 hours.
    alert: $port on $node has lost its link repeatedly. Check its cable and transceivers.
    meaning: >-
      The link keeps dropping, and each drop can kill jobs. Taking the interface down by hand counts; reboots and
      outages shared with peers do not. Drops of only a bond's members give a warning.
    steps:
      - Compare the latest drop's time with `dmesg` and the switch's log.
      - Replace the cable or transceiver.
      - Run `rdmawatch retire --forget PORT`, since the count survives restarts.

  counter_saturated:
    title: A counter is stuck at its ceiling
    scope: node
    worst: info
    meaning: An InfiniBand counter has stopped at its maximum, so findings that depend on it can miss a fault.
    steps:
      - >-
        Reset it as root: `perfquery -R -C DEVICE -P PORT`.
