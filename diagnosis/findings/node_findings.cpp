#include "diagnosis/findings/node_findings.h"

#include <fmt/format.h>

#include <utility>

#include "model/text.h"

namespace rdmawatch {
namespace {

Finding gid_finding(Scope scope, std::string summary, std::string advice) {
  return {.code = Code::NoUsableGid,
          .severity = Severity::Warning,
          .scope = scope,
          .summary = std::move(summary),
          .advice = std::move(advice)};
}

}  // namespace

Finding port_down_finding(const DownPort& port) {
  Finding finding{.code = Code::PortDown,
                  .severity = Severity::Critical,
                  .scope = Scope::Node,
                  .summary = port.name + " is down.",
                  .advice = "Check the cable, the transceivers and the switch port."};
  if (!port.peer.empty()) {
    finding.scope = Scope::Peer;
    finding.peer = finding.culprit = port.peer;
    finding.advice = fmt::format("Run `rdmawatch check` on {}.", port.peer);
  } else if (!port.lost_with.empty()) {
    finding.scope = Scope::Fabric;
    finding.summary = port.name + " is down, and other nodes lost a port at the same time.";
    finding.advice = "Check the switch that these nodes share. This node is probably healthy.";
  } else if (port.ethernet) {
    finding.advice = "Check that its interface is up (`ip link`), then the cable and the switch port.";
  } else if (port.disabled) {
    finding.advice = "The port was switched off: enable it, or find out who disabled it.";
  }
  return finding;
}

Finding no_subnet_manager_finding(std::string_view port, bool only_here) {
  return {.code = Code::NoSubnetManager,
          .severity = Severity::Critical,
          .scope = only_here ? Scope::Node : Scope::Fabric,
          .summary = fmt::format("{} has a link, but no subnet manager has configured it.", port),
          .advice = only_here ? "Check that the cable leads to the right switch, and look for this port in "
                                "the subnet manager's log."
                              : "Start a subnet manager (opensm, or the switch's own), or read the log of "
                                "the one that runs."};
}

Finding link_degraded_finding(std::string_view port, std::uint64_t bits_per_second, std::uint64_t expected) {
  return {.code = Code::LinkDegraded,
          .severity = Severity::Warning,
          .scope = Scope::Node,
          .summary = fmt::format("{} runs at {} instead of {}.", port, format_rate(bits_per_second),
                                 format_rate(expected)),
          .advice =
              "Unless it is cabled for that rate, reseat or replace the cable, and check the switch "
              "port's speed."};
}

Finding no_usable_gid_finding(std::string_view port, std::string_view netdev) {
  return gid_finding(
      Scope::Node, fmt::format("{} has no routable GID.", port),
      fmt::format("Give {} an IP address. If the port is not meant for RDMA, list it in devices.auxiliary.",
                  netdev.empty() ? "its interface" : netdev));
}

Finding no_matching_gid_finding(std::string_view peer_port, std::string_view gid) {
  return gid_finding(Scope::Fabric, fmt::format("{} has no GID of the same kind as {}.", peer_port, gid),
                     "Give both interfaces an address of the same IP version.");
}

Finding verbs_unavailable_finding(std::string_view device, VerbsProblem problem) {
  Finding finding{.code = Code::VerbsUnavailable, .severity = Severity::Critical, .scope = Scope::Node};
  switch (problem) {
    case VerbsProblem::NoKernelModule:
      finding.summary = "The kernel offers programs no verbs interface.";
      finding.advice =
          "Run `modprobe ib_uverbs`, and check with `ls /sys/class/infiniband` that the adapter's driver is "
          "loaded.";
      break;
    case VerbsProblem::NoDeviceNode:
      finding.summary = "The node has RDMA devices, but a program found none.";
      finding.advice =
          "In a container, pass /dev/infiniband in (`--device /dev/infiniband`). On a host, check that udev "
          "has made /dev/infiniband/uverbs*.";
      break;
    case VerbsProblem::NoPermission:
      finding.summary = "A program found an RDMA device and could not open it.";
      finding.advice =
          "Check the mode of /dev/infiniband/uverbs* (0666 is usual), and the device rules of the container "
          "or service. A container needs `--device /dev/infiniband` or a device plugin.";
      break;
    case VerbsProblem::NoProvider:
      finding.summary = "libibverbs has no working provider for a device.";
      finding.advice =
          "Install the adapter's provider where the program runs (ibverbs-providers, or libibverbs on EL), "
          "in the version that fits libibverbs and the driver. A container needs its own.";
      break;
    default:
      finding.summary = "Programs cannot use an RDMA device.";
      finding.advice = "Run `ibv_devinfo` and `ulimit -l`, and look in `dmesg` for the driver's errors.";
  }
  if (!device.empty()) finding.summary = fmt::format("{} is in sysfs, but programs cannot use it.", device);
  return finding;
}

Finding queue_pair_failed_finding(std::string_view port, std::string error) {
  return {.code = Code::QueuePairFailed,
          .severity = Severity::Warning,
          .scope = Scope::Node,
          .summary = fmt::format("Queue pairs on {} fail on this node, so its paths are untested.", port),
          .evidence = {std::move(error)},
          .advice =
              "Check rdmawatch's locked-memory limit, whether jobs have used up the adapter's queue pairs "
              "(`rdma resource show`), and `dmesg` for the driver's errors."};
}

Finding device_missing_finding(std::string device, std::string summary, std::string advice) {
  return {.code = Code::DeviceMissing,
          .severity = Severity::Critical,
          .scope = Scope::Node,
          .device = std::move(device),
          .summary = std::move(summary),
          .advice = std::move(advice)};
}

Finding no_rdma_device_finding(NoDeviceIn where) {
  Finding finding{.code = Code::NoRdmaDevice, .severity = Severity::Info, .scope = Scope::Node};
  switch (where) {
    case NoDeviceIn::Sysfs:
      finding.summary = "This node has no RDMA device.";
      finding.advice =
          "Nothing, unless it should have one: then check `lspci` and load the adapter's RDMA driver.";
      break;
    case NoDeviceIn::Settings:
      finding.summary = "The settings leave out every RDMA device of this node.";
      finding.advice = "Check devices.include and devices.exclude.";
      break;
    case NoDeviceIn::Program:
      finding.summary = "A program found no RDMA device that it could use.";
      finding.advice =
          "Run `ls /sys/class/infiniband` on the host. If it is empty, look for the adapter with `lspci` and "
          "load its driver. If not, the program lacks /dev/infiniband or the providers of libibverbs, as in "
          "a container, or its settings leave the devices out.";
  }
  return finding;
}

std::string format_memlock(std::uint64_t bytes) {
  return bytes < (1U << 20U) ? fmt::format("{} KiB", bytes >> 10U) : fmt::format("{} MiB", bytes >> 20U);
}

Finding memlock_low_finding(const LowMemlock& limit) {
  Finding finding{
      .code = Code::MemlockLow,
      .severity = Severity::Warning,
      .scope = Scope::Node,
      .summary = "The locked-memory limit is too low for jobs to register their buffers.",
      .advice = limit.of_launcher
                    ? "Set LimitMEMLOCK=infinity in the launcher's unit, and restart it."
                    : "Make `ulimit -l` unlimited where the job runs: in limits.conf for logins, with "
                      "LimitMEMLOCK=infinity for a service such as slurmd, with --ulimit memlock=-1 for a "
                      "container."};
  finding.advice +=
      " Under Slurm also set PropagateResourceLimitsExcept=MEMLOCK, or jobs get their submitter's limit.";
  if (limit.bytes) {
    finding.summary = fmt::format("The locked-memory limit is {}, {}.", format_memlock(*limit.bytes),
                                  limit.refused ? "and a program could not lock the memory that RDMA needs"
                                                : "which is too little for most RDMA jobs");
  } else if (limit.refused) {
    finding.summary =
        "A program could not lock the memory that RDMA needs. A low locked-memory limit is the usual cause, "
        "though the input does not show the limit.";
  }
  return finding;
}

Finding management_unavailable_finding(const std::vector<std::string>& active_ports, ManagementFailure what) {
  const char* failing = "Management queries or multicast joins";
  if (what == ManagementFailure::SaQueries) failing = "SA queries";
  if (what == ManagementFailure::MulticastOnly) failing = "Multicast joins";
  Finding finding{.code = Code::ManagementUnavailable, .severity = Severity::Info, .scope = Scope::Fabric};
  if (active_ports.empty()) {
    finding.summary = fmt::format(
        "{} fail, and the input does not show an InfiniBand port that has a subnet manager.", failing);
    finding.advice =
        "Add the output of `ibv_devinfo`. If the port is active and has an SM LID, this is normal on Azure "
        "and on other virtual functions, and says nothing about RDMA traffic.";
  } else {
    const bool one = active_ports.size() == 1;
    finding.summary =
        fmt::format("{} fail, but the port is fine: {} {} a subnet manager (SM).", failing,
                    list_in_words(active_ports), one ? "is active and has" : "are active and have");
    finding.advice =
        "On Azure and on other virtual functions this is normal: the host blocks them, and RDMA traffic does "
        "not need them. On your own fabric, check with `sminfo` that the subnet manager still runs, since "
        "ports stay active after it stops.";
  }
  if (what == ManagementFailure::MulticastOnly) {
    finding.advice = "Nothing, unless a job needs multicast. This is normal in a VM.";
  } else {
    finding.advice +=
        " Programs that connect through rdma_cm (rping, perftest -R, DAPL) do fail without an answer to "
        "their route query; NCCL and UCX make none.";
  }
  return finding;
}

Finding inventory_differs_finding(const std::string& node, const std::vector<std::string>& settings) {
  return {
      .code = Code::InventoryDiffers,
      .severity = Severity::Info,
      .scope = Scope::Node,
      .culprit = node,
      .summary = node.empty()
                     ? fmt::format("The nodes differ in their {}.", list_in_words(settings))
                     : fmt::format("{} differs from most of its peers in {}.", node, list_in_words(settings)),
      .advice = fmt::format("{}Jobs that pin a device name or a GID index (NCCL_IB_HCA, NCCL_IB_GID_INDEX, "
                            "UCX_NET_DEVICES) assume that all nodes agree.",
                            node.empty() ? "" : "Bring this node in line with the others. ")};
}

Finding at_switch(const std::string& name, Finding finding) {
  if (name.empty()) return finding;
  finding.switch_name = name;
  finding.summary = fmt::format("Switch {}: {}", name, finding.summary);
  finding.advice += fmt::format(" Start with switch {}.", name);
  return finding;
}

}  // namespace rdmawatch
