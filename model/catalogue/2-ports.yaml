# README.md in this folder describes an entry.
section: Port and adapter
findings:
  port_down:
    title: A port is down
    scope: node, or fabric when other nodes lost a port at the same time
    worst: critical
    clear: 2s
    explained_by: [device_missing]
    thresholds:
      boot_grace_seconds:
        default: 300
        why: Drivers, link training and the subnet manager's sweep can take minutes after a boot.
    alert: $switch$port on $node should be active and is not.
    meaning: >-
      A port that should be active has no link. It was active before, works on similar cards or peers, or is required by
      `devices.fabric` or `expect.active_ports`; or all the node's main cards are down. Jobs fail or run on fewer rails.
    steps:
      - With scope `fabric`, check the switch.
      - >-
        With scope `node`, check the cable and the switch port. On InfiniBand, `Polling` means no link partner and
        `Disabled` means switched off. On RoCE a pulled cable also shows `Disabled`: see `ethtool`.
      - If the port is out of use, run `rdmawatch retire PORT`.

  bond_member_down:
    title: A member of a port's bond is down
    scope: node
    worst: warning
    hold: 3s
    clear: 2s
    explained_by: [port_down]
    alert: The bond of $port on $node has lost a link.
    meaning: >-
      One interface of a RoCE port's bond has no link, or LACP has left it out for 35 s. The port stays ACTIVE, with
      less bandwidth or no standby.
    steps:
      - See `ethtool INTERFACE` and `/proc/net/bonding/BOND`.
      - Check that cable and switch port. If many nodes report it, check the switch.

  no_subnet_manager:
    title: An InfiniBand port has no subnet manager
    scope: fabric, or node when only this port lacks a subnet manager
    worst: critical
    hold: 5s
    clear: 2s
    alert: $port on $node has a link, but no subnet manager has set it up.
    meaning: The InfiniBand link is up, but the port stays in INIT or has no SM LID, and carries no traffic.
    steps:
      - Run `sminfo` on a working node. Start a subnet manager if none runs.
      - >-
        Otherwise look for the port's GUID in the manager's log, and check where the cable leads. On a cloud, report the
        VM.
    limits: Ports that are already active do not show that their subnet manager has died.

  subnet_manager_changed:
    title: The subnet manager changed a port
    scope: fabric
    worst: warning
    severity: info; warning when it happens again within 10 minutes
    explained_by: [no_subnet_manager, port_down]
    thresholds:
      warning_changes:
        default: 2
        why: One change is a failover; two are an unstable subnet.
      window_seconds:
        default: 600
        why: Long enough to be seen beside a failed job.
    alert: The LID, SM LID or partition of $port on $node keeps changing.
    meaning: >-
      The port's SM LID, LID or P_Keys changed. A failover alone is harmless; connections that use an old LID or P_Key
      fail.
    steps:
      - If it was not planned, read the subnet managers' logs.
      - Give the managers different priorities, and stop any that was started by mistake.

  link_degraded:
    title: A link runs below its rate
    scope: node
    worst: warning
    hold: 5s
    clear: 5s
    explained_by: [port_down]
    alert: $port on $node is slower or narrower than it should be.
    meaning: >-
      The rate is below `expect.rate_gbps`, the port's best so far, or that of the same board model here or on peers.
      Collective operations run at the pace of the slowest link.
    steps:
      - >-
        With fewer lanes, reseat or replace the cable. With a lower speed, check the cable's type and the switch port's
        settings.
      - If the rate is intended, set `expect.rate_gbps`. `rdmawatch retire --forget PORT` forgets the port's best rate.

  pcie_degraded:
    title: A PCIe link runs below its speed or width
    scope: node
    worst: warning
    hold: 5s
    clear: 5s
    alert: The PCIe link of $device on $node is slower or narrower than both its ends allow.
    meaning: >-
      A PCIe link between the adapter and the CPU is slower or narrower than both its ends allow, which limits the
      port's throughput.
    steps:
      - Compare `LnkCap` and `LnkSta` in `lspci -vv -s ADDRESS`.
      - Power-cycle the node.
      - Reseat the card and riser, and check the slot's BIOS settings.

  pcie_errors:
    title: An adapter has PCIe errors
    scope: node
    worst: warning
    clear: 1m
    thresholds:
      correctable_per_hour:
        default: 60
        why: The link repairs these itself, and a healthy one has a few. One a minute is a bad contact.
      uncorrectable_per_hour:
        default: 0
        why: Each one is a lost transaction.
    alert: The PCIe error counts of $device on $node are rising.
    meaning: >-
      The adapter had over 60 correctable PCIe errors in an hour, or an uncorrectable one, which can take it off the
      bus.
    steps:
      - Read the AER reports in `dmesg`.
      - Reseat the card and riser; then replace them.
      - Run `rdmawatch retire --forget DEVICE`, since the count survives reboots.

  device_missing:
    title: An RDMA device is missing
    scope: node
    worst: critical
    hold: 3s
    clear: 2s
    alert: >-
      An adapter that should be there is not: $device on $node.
    meaning: >-
      A device that had a fabric port is gone, an InfiniBand adapter on the PCI bus has no RDMA device, or there are
      fewer ports than `expect.active_ports`. Jobs fail or run on fewer rails. Renaming, bonding, and removing a host's
      virtual function do not count.
    steps:
      - If `lspci` shows the adapter, read `dmesg` and load the driver.
      - If not, power-cycle the node. The remaining devices may get other names.
      - If it was removed on purpose, run `rdmawatch retire DEVICE`.
    limits: An Ethernet card that never had an RDMA device is missed unless `expect.active_ports` is set.

  device_reset:
    title: A device was reset or unbound
    scope: node
    worst: info
    severity: info, for 10 minutes
    thresholds:
      window_seconds:
        default: 600
        why: Long enough to be seen beside a failed job.
    meaning: >-
      The kernel sent `IBV_EVENT_DEVICE_FATAL`, and every job on the device lost its connections. Firmware failures
      cause this, but so do a driver reload, an unbind, a new bond and a change of network namespace.
    steps:
      - >-
        If it was not planned, read `dmesg -T`. `health compromised`, `Fatal error` or a command `timeout` point to the
        adapter, `PCIe Bus Error` to its slot.
      - After firmware errors, update the firmware or replace the adapter.
    limits: Only a daemon with peers sees the event.

  no_rdma_device:
    title: The node has no RDMA device
    scope: node
    worst: info
    explained_by: [device_missing]
    meaning: >-
      The node has never had an RDMA device, or the settings exclude them all. Nothing is monitored until one appears.
    steps:
      - >-
        If it should have one, check `lspci` and `/sys/class/infiniband`. A container needs the host's network namespace
        or `/sys`.
      - Set `expect.active_ports` to raise `device_missing` instead.

  collector_stalled:
    title: Reads of a device hang
    scope: node
    worst: warning
    clear: 5s
    thresholds:
      stalled_seconds:
        default: 5
        why: A read takes milliseconds, and hung firmware holds it for a minute.
    alert: Reads of $device on $node do not return. Its firmware may have hung.
    meaning: >-
      A read of the device has hung for 5 s (2 s for `check`), so its values are old. Hung firmware often stops traffic
      too.
    steps:
      - Look in `dmesg` for firmware command timeouts.
      - Reset the adapter or reboot, and consider newer firmware.
