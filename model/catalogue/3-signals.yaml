# README.md in this folder describes an entry.
section: Wear, heat and GPUDirect
findings:
  bit_errors_high:
    title: A link has more bit errors than its error correction is made for
    scope: node
    worst: warning
    hold: 90s
    clear: 5m
    explained_by: [port_down, link_errors, link_flapping]
    thresholds:
      before_fec_ratio:
        default: 0.00024
        why: The most that RS(544,514) is specified to correct. Corrected bits below it are normal on PAM4.
      after_fec_ratio:
        default: 0.000000000001
        why: The bit error rate that Ethernet and InfiniBand links are built to stay under.
    alert: $port on $node has a high bit error rate. Check its cable and transceivers.
    meaning: >-
      In two readings a minute apart, the received bit error rate was above its limit. Before forward error correction
      (FEC), that means no margin is left; after FEC, packets are lost.
    steps:
      - Check each lane with `mlxlink -d DEVICE -m -c -e`.
      - Clean and reseat both ends; then replace the cable or transceivers.
    limits: Without a running daemon, `check` cannot see it.

  module_out_of_range:
    title: A transceiver is outside its own limits
    scope: node, or fabric when only the received light is out of range
    worst: warning
    clear: 10s
    explained_by: [port_down]
    alert: The transceiver of $port on $node is outside its own limits of light or temperature.
    meaning: >-
      The transceiver's temperature or a lane's light level is past the module's own warning limit. Link errors are
      likely to follow.
    steps:
      - See the levels with `ethtool -m INTERFACE`.
      - >-
        For received light, clean the connectors, and check the fibre and the far end. For sent light, replace the
        module. For heat, restore the airflow.
    limits: Optical modules on Ethernet ports only, up to five minutes late. A completely dark lane counts as unused.

  adapter_hot:
    title: An adapter is close to its critical temperature
    scope: node
    worst: warning
    clear: 2m
    explained_by: [adapter_overheated]
    thresholds:
      margin_celsius:
        default: 5
        why: Time to act before the chip shuts down. Modules run near their limit, and get no margin.
    alert: $device on $node is close to its critical temperature. Check the fans.
    meaning: The adapter is within 5 °C of its critical temperature, at which it turns its module off or stops.
    steps:
      - Compare the adapters with `sensors`, and check the fans and airflow.

  gpudirect_missing:
    title: Adapters have no way to register GPU memory
    scope: node
    worst: warning
    severity: warning; info just after a boot, and on bare metal where no adapter shares a PCIe switch with a GPU
    hold: 1m
    alert: Adapters of $node cannot register GPU memory. Load nvidia-peermem.
    meaning: >-
      The node has NVIDIA GPUs, but neither a peer-memory module nor working dma-buf. NCCL and UCX silently copy through
      host memory, which is slower.
    steps:
      - >-
        Run `modprobe nvidia-peermem`, and load it at boot. Or use NVIDIA's open kernel modules, with Linux 5.12 and
        rdma-core 34 or later.
      - Confirm that `NCCL_DEBUG=INFO` shows `GDRDMA`.
      - >-
        If no job needs GPUDirect, set `signals.gpudirect` to `false`.
    limits: A module that is loaded but broken passes, and a container's own rdma-core is not checked.

  gpudirect_redirected:
    title: Traffic between GPUs and adapters goes through the CPU
    scope: node
    worst: warning
    severity: warning for ACS; info for the IOMMU alone
    hold: 1m
    alert: PCIe ACS on $node sends GPUDirect traffic through the CPU.
    meaning: >-
      PCIe ACS or IOMMU translation sends traffic between a GPU and an adapter through the CPU. GPUDirect RDMA is much
      slower, or hangs.
    steps:
      - As root, look for `ReqRedir+` or `CmpltRedir+` after `ACSCtl` in `lspci -vvv -s BRIDGE`.
      - Turn ACS off in the BIOS, or after each boot with `setpci -s BRIDGE ECAP_ACS+6.w=0`. Boot with `iommu=pt`.
      - >-
        A host that passes these devices to guests needs ACS: disable the finding there instead.
    limits: Bare-metal x86 only, up to five minutes late.
