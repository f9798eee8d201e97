# README.md in this folder describes an entry.
section: Only from `explain`, for known messages
findings:
  adapter_failed:
    title: An adapter's firmware or driver failed
    scope: node
    worst: critical
    raised_by_daemon: false
    meaning: >-
      The kernel log shows failed firmware, or a driver that could not start. Ports may stay down although the cables
      are fine.
    steps:
      - >-
        Read `dmesg -T` from the first error of that PCI address: heat, power or PCIe may be the cause.
      - Power-cycle the node.
      - If it repeats, update the firmware, and give the vendor the `synd` and `ext_synd` values.

  adapter_overheated:
    title: An adapter or its transceiver is too hot
    scope: node
    worst: critical
    severity: warning at the first threshold, critical once it shuts down
    raised_by_daemon: false
    meaning: The adapter or its transceiver passed its temperature limit. It may stop, and drop off the PCIe bus.
    steps:
      - Check `sensors` or `mget_temp`, and `ethtool -m`.
      - Restore the airflow, then power-cycle the node.

  cable_fault:
    title: A cable or transceiver is refused, absent or faulty
    scope: node
    worst: critical
    severity: critical when it keeps the link down, else warning
    raised_by_daemon: false
    meaning: The kernel log or `mlxlink` blames the cable or module for a link that is down or weak.
    steps:
      - Check the module with `mlxlink -d DEVICE -m`.
      - Clean and reseat it, or replace it with one that the firmware supports.

  dma_blocked:
    title: The IOMMU refused a transfer of an adapter
    scope: node
    worst: critical
    raised_by_daemon: false
    meaning: >-
      The kernel log shows an IOMMU fault (DMAR, AMD-Vi or SMMU) for an adapter. The program gets a completion error or
      wrong data.
    steps:
      - On bare metal, boot with `iommu=pt`. With GPUDirect, also turn PCIe ACS off.

  driver_mismatch:
    title: A kernel module does not fit the loaded RDMA stack
    scope: node
    worst: critical
    raised_by_daemon: false
    meaning: >-
      A kernel module cannot load: it is unsigned, or built for another kernel or RDMA stack.
    steps:
      - Compare `modinfo -n ib_core` with `modinfo -n MODULE`.
      - Install or rebuild both from one stack, for the running kernel.

  gpudirect_unavailable:
    title: The adapter cannot use GPU memory
    scope: node
    worst: critical
    severity: critical when a job failed, warning when it went through host memory
    raised_by_daemon: false
    meaning: A log shows that GPU memory could not be registered or reached, or that GPUDirect RDMA was turned off.
    steps:
      - Check `lsmod | grep peermem`, `lspci -vvv | grep ACSCtl` and `nvidia-smi topo -m`.
      - Follow [`gpudirect_missing`](#gpudirect_missing) or [`gpudirect_redirected`](#gpudirect_redirected).

  tcp_fallback:
    title: A job uses TCP instead of RDMA
    scope: node
    worst: critical
    severity: warning; critical when only some nodes fell back; info when the job may be on one node
    raised_by_daemon: false
    meaning: >-
      A job sends between nodes through sockets, which is many times slower. If only some nodes do, it hangs or fails.
    steps:
      - Remove any setting that forces TCP.
      - Run `ibv_devinfo` where the job runs, and add missing devices or libraries.

  job_misconfigured:
    title: A job's settings or libraries do not fit the adapters
    scope: node
    worst: critical
    severity: critical when the job failed, else warning
    raised_by_daemon: false
    meaning: >-
      NCCL, UCX, MPI or libfabric was asked for a device, GID or transport that it cannot use. This is no reason to
      drain.
    steps:
      - >-
        Correct the setting that the finding names. `ucx_info -d`, `fi_info` and `ompi_info` list what the library
        supports.

  storage_unreachable:
    title: Storage over RDMA cannot connect, or lost its connection
    scope: fabric
    worst: critical
    severity: critical; warning when it reconnects or continues over TCP
    raised_by_daemon: false
    meaning: The RDMA transport of NVMe-oF, Lustre, NFS, GPFS, BeeGFS, SRP or iSER failed. Mounts fail or I/O stalls.
    steps:
      - Follow the finding's advice, and test the path with `rdmawatch probe SERVER`.

  cause_outside_rdma:
    title: A job failed for a reason that is not the RDMA network
    scope: node
    worst: info
    raised_by_daemon: false
    meaning: >-
      The log shows another cause before any RDMA error, such as a crashed rank or a full `/dev/shm`. The other ranks'
      timeouts only look like network faults.
    steps:
      - Start at the first failure, which `explain` names.
