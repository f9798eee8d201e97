# README.md in this folder describes an entry.
section: Host set-up
findings:
  no_partition:
    title: A port is a full member of no partition
    scope: node
    worst: warning
    hold: 5s
    clear: 5s
    explained_by: [no_subnet_manager, port_down]
    alert: $port on $node is only a limited member, so it reaches only full members.
    meaning: The port has no full-member P_Key (0x8001 or above), so it cannot reach other limited members.
    steps:
      - >-
        Add the port's GUID to the partition in the subnet manager. On Azure, put the VM in its peers' scale set or
        availability set.
      - If limited membership is intended, disable the finding.

  no_usable_gid:
    title: A RoCE port has no routable GID
    scope: node
    worst: warning
    hold: 5s
    clear: 2s
    explained_by: [port_down]
    alert: $port on $node has no routable GID. Check the address of its interface.
    meaning: >-
      An active RoCE port has only link-local GIDs, or none. Its traffic cannot cross a router, and rdma_cm cannot use
      it.
    steps:
      - Give its interface an address, or list the port in `devices.auxiliary`.

  gid_changed:
    title: The index of the usable GID moved
    scope: node
    worst: warning
    severity: warning, for 10 minutes
    explained_by: [no_usable_gid, port_down]
    thresholds:
      window_seconds:
        default: 600
        why: Long enough to be seen beside a failed job.
    alert: The GID index of $port on $node moved. Jobs that pin it will fail.
    meaning: >-
      A RoCE port's GID moved to another index, so jobs that set `NCCL_IB_GID_INDEX` or `UCX_IB_GID_INDEX` fail here.
      This happens when an address is added while the old entry is still in use.
    steps:
      - Stop setting the index. Or end the RDMA processes, remove the address, wait 2 s and add it again.

  verbs_unavailable:
    title: Programs cannot open a device
    scope: node
    worst: critical
    hold: 5s
    clear: 2s
    explained_by: [device_missing]
    alert: Verbs programs cannot use $device on $node.
    meaning: >-
      The device is in sysfs, but programs cannot open it, and some fall back silently to TCP. Inside a container,
      `check` reports this for that container.
    steps:
      - >-
        Fix the cause in the evidence: load `ib_uverbs`, give access to `/dev/infiniband`, install the provider library,
        or give the virtual function a GUID.
      - Confirm with `ibv_devinfo` where the job runs.

  memlock_low:
    title: Jobs may lock too little memory
    scope: node, or fabric when a job's limit differs from its launcher's
    worst: warning
    severity: warning; info for a process that no batch system or container runtime started
    thresholds:
      least_bytes:
        default: 1073741824
        why: Jobs register gigabytes, and the defaults that break them are 64 KiB to 64 MiB.
    alert: Jobs on $node have a low limit on locked memory.
    meaning: >-
      An RDMA process, a job launcher (`slurmd`, `pbs_mom`, `sge_execd`, `sbatchd`) or the caller of `check` may lock
      less than 1 GiB. Memory registration fails with `Cannot allocate memory`.
    steps:
      - Set `LimitMEMLOCK=infinity` in the launcher's unit and restart it. `limits.conf` does not apply to services.
      - >-
        In `slurm.conf`, set `PropagateResourceLimitsExcept=MEMLOCK`. Start containers with `--ulimit memlock=-1` or
        `IPC_LOCK`.
      - Confirm in `/proc/PID/limits`.
    limits: >-
      Jobs are checked every 30 s, and only in the daemon's PID namespace. For others, run `check` where the job runs.

  arp_flux_risk:
    title: RDMA interfaces share a subnet and may answer for each other
    scope: node
    worst: warning
    hold: 5s
    clear: 5s
    alert: RDMA interfaces of $node share a subnet without the ARP settings for that.
    meaning: >-
      Several RDMA interfaces share an IPv4 subnet without `arp_ignore` or source routes. Linux answers ARP on any of
      them, so connections fail at random or crowd onto one port.
    steps:
      - >-
        Set `net.ipv4.conf.all.arp_ignore=1` and `arp_announce=2`, and give each address a source route. Or use one
        subnet for each interface.

  fabric_pattern_unmatched:
    title: A devices.fabric pattern matches no port
    scope: node
    worst: warning
    severity: warning when no pattern matches and a port is left unjudged; otherwise info
    hold: 3s
    alert: The pattern $device in devices.fabric matches no port of $node.
    meaning: >-
      A pattern in `devices.fabric` matches no port that this node has or had, so the intended ports may go unjudged.
      The finding's `device` is the pattern.
    steps:
      - >-
        Correct it from the ports in the evidence. If one file serves several kinds of node, add a pattern for this
        kind, or disable the finding.

  management_unavailable:
    title: Fabric management queries fail on a working port
    scope: fabric
    worst: info
    raised_by_daemon: false
    explained_by: [no_subnet_manager, port_down]
    meaning: >-
      `probe` or `explain` found that subnet administrator queries or multicast joins fail on a working port. `saquery`
      and `ibnetdiscover` fail; jobs that exchange addresses over TCP work. This is normal on Azure.
    steps:
      - On your own fabric, run `sminfo`, and restart the subnet manager if it has died.
