# README.md in this folder describes an entry.
section: The kernel log and lossless Ethernet
findings:
  kernel_error:
    title: The kernel reports a fault of an adapter
    scope: node
    worst: critical
    severity: warning; critical when reads of the device also hang
    hold: 3s
    explained_by: [port_down, device_missing]
    thresholds:
      window_seconds:
        default: 600
        why: Long enough to be scraped and seen.
    alert: The kernel of $node reports a fault of $device. `rdmawatch status` there quotes it.
    meaning: >-
      Since the daemon started, the kernel logged a firmware fault, overheating, an uncorrectable PCIe error or an IOMMU
      fault for this adapter or a bridge above it. Connections may have ended.
    steps:
      - Read `dmesg -T` from the first error of that PCI address.
      - Follow the finding's advice. For a firmware fault, power-cycle the node and update the firmware.
    limits: Only [known messages](signals.md) are recognised.

  pause_storm:
    title: A priority is paused nearly all the time
    scope: node when the adapter sends the pauses, else fabric
    worst: warning
    clear: 1m
    explained_by: [port_down]
    thresholds:
      paused_ratio:
        default: 0.95
        why: Many senders to one receiver are rightly paused most of the time. No vendor publishes a limit.
    alert: $port on $node is in a storm of pause frames.
    meaning: >-
      The port or its switch paused a priority over 95 % of the time, or the adapter stalled until it gave up pausing.
      The priority carries almost nothing, and the pauses spread to other nodes.
    steps:
      - >-
        Start at a node that reports scope `node`. Look for `pcie_degraded` and `kernel_error` there, and at `ethtool -S
        INTERFACE | grep pause`.
      - Turn on the switches' PFC watchdog.
    limits: Without a running daemon, `check` cannot see it.

  lossless_discards:
    title: A priority with PFC loses packets
    scope: fabric
    worst: warning
    clear: 1m
    explained_by: [port_down, pause_storm]
    alert: $port on $node keeps discarding packets of a priority that has PFC.
    meaning: The adapter keeps discarding received packets of a priority that has PFC. Jobs slow down.
    steps:
      - Compare `mlnx_qos -i INTERFACE` or `dcb pfc show dev INTERFACE` with the switch port, and turn PFC on there.
      - With a long cable, give the adapter its length and more buffer.
    limits: mlx5 only.

  qos_mismatch:
    title: A port's PFC, trust or ECN settings differ from its peers'
    scope: node
    worst: warning
    hold: 4m
    clear: 5s
    explained_by: [port_down]
    alert: The PFC, trust or ECN settings of $port on $node differ from those of its peers.
    meaning: >-
      The port's PFC, trust or ECN settings differ from those of most peers on its rail. Heartbeats pass, but packets
      are dropped under load.
    steps:
      - Apply the site's QoS settings, and check that they are applied after each boot and driver reload.
    limits: It needs two peers, and cannot see the switch's settings.

  job_class_unprotected:
    title: PFC or ECN does not cover the jobs' traffic class
    scope: node
    worst: warning
    hold: 4m
    clear: 5s
    explained_by: [port_down, qos_mismatch]
    alert: On $port of $node, PFC or ECN is set for another priority than that of the jobs.
    meaning: >-
      PFC or ECN is on, but not for the priority that the jobs' traffic class maps to. Jobs lose packets once the fabric
      is busy.
    steps:
      - See the map with `mlnx_qos -i INTERFACE`.
      - Trust DSCP and map that value to the protected priority, or change `NCCL_IB_TC`.
    limits: A class set only in a job's environment is not seen.
