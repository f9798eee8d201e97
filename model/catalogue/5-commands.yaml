# README.md in this folder describes an entry.
section: Only from `probe`, `test` and `explain`
findings:
  address_not_rdma:
    title: An address leads through an interface without RDMA
    scope: node
    worst: critical
    raised_by_daemon: false
    meaning: >-
      The address leads through an interface without RDMA (error -19 in rdma_cm). Usually the program was given the
      peer's management address.
    steps:
      - Confirm with `ip route get ADDRESS`.
      - Use the peer's IPoIB or RoCE address, which `rdmawatch probe` prints.

  transport_timeout:
    title: A program got no acknowledgement from its peer
    scope: fabric
    worst: critical
    raised_by_daemon: false
    explained_by: [traffic_blackhole, partition_mismatch, port_down, no_subnet_manager]
    meaning: A log shows `transport retry counter exceeded` (status 12), and nothing narrows down the cause.
    steps:
      - Check that the process at the other end had not died.
      - Run `rdmawatch probe PEER`, then the checks that the finding lists.

  port_slow:
    title: A port falls short in a bandwidth test
    scope: node, or fabric when no partner did better
    worst: critical
    severity: critical; with scope fabric, warning while the ports reach half of the required rate
    raised_by_daemon: false
    meaning: >-
      In `rdmawatch test --bandwidth`, the port's throughput or round trip was far worse than its links allow or similar
      ports achieve.
    steps:
      - >-
        Drain the culprit, and look in its `rdmawatch status` for a degraded link, PCIe link or link errors. Reseat or
        replace the part, and test again.
      - If a whole rail is slow, check uplinks, flow control, rate limits and IOMMU settings.
