// The readings behind a port's row, and GPUDirect. They are shown beside their limits: the daemon does the judging.
import { facts, html } from "./dom.js";
import { bitRate, capitalised, dotted, duration, threeDigits } from "./words.js";

const CONGESTION = {
  pause_frames_received: "Pause frames received", pause_frames_sent: "Pause frames sent",
  ecn_marked_packets: "ECN marks", cnps_received: "CNPs received", cnps_sent: "CNPs sent",
  transmit_wait_ticks: "Transmit wait ticks", transmit_discards: "Transmit discards",
  receive_discards: "Receive discards",
};
const ERRORS = {
  link_downs: "Link drops", symbol_errors: "Symbol errors", crc_errors: "CRC errors",
  receive_errors: "Receive errors", ack_timeouts: "ACK timeouts", retries_exceeded: "Retries exceeded",
};
const TESTED = { gid_index: "GID index", pkey: "P_Key" };
const DISTANCES = {
  switch: "on one PCIe switch", switches: "across PCIe switches", host_bridge: "across a host bridge",
  numa_node: "across the NUMA node", system: "across NUMA nodes",
};

const yesOrNo = (value) => (value === undefined ? "not known" : value ? "yes" : "no");

function group(title, ...pairs) {
  const list = facts(...pairs);
  return list.hasChildNodes() && html("div", { "data-key": title }, html("h4", {}, title), list);
}

const totals = (port, labels) =>
  Object.entries(labels).map(([name, label]) => [label, port.totals[name]?.toLocaleString("en")]);

function level(reading, unit, number) {
  if (!reading) return undefined;
  const { values, limits } = reading;
  const range = limits ? ` (limits ${number(limits.low_warning)} to ${number(limits.high_warning)})` : "";
  return `${values.map(number).join(", ")} ${unit}${range}`;
}

const decibels = (watts) => (watts > 0 ? (10 * Math.log10(watts * 1000)).toFixed(1) : "dark");

function linkGroup({ netdev, bit_errors: errors, module }) {
  const ratio = (value) =>
    value !== undefined && `${value && value.toExponential(1)} over ${duration(errors.window_seconds)}`;
  return group(dotted("Link quality", netdev),
    ["Bit error rate before FEC", ratio(errors?.before_fec)],
    ["Bit error rate after FEC", ratio(errors?.after_fec)],
    ["Module", dotted(module?.vendor, module?.part)],
    ["Temperature", level(module?.temperature, "°C", threeDigits)],
    ["Light received", level(module?.receive_power, "dBm", decibels)],
    ["Light sent", level(module?.transmit_power, "dBm", decibels)]);
}

const sensorFact = ({ label, celsius, critical_celsius: limit }) =>
  [`Temperature, ${label}`, `${threeDigits(celsius)} °C${limit === undefined ? "" : ` (limit ${threeDigits(limit)})`}`];

const memberFact = ({ name, up, standby, rate_bits_per_second: rate }) =>
  [name, dotted(up === undefined ? "unknown" : !up ? "down" : standby ? "standby" : "up", rate && bitRate(rate))];

const testedFact = ({ name, value, source }) =>
  [TESTED[name] ?? capitalised(name), dotted(name === "pkey" ? `0x${value.toString(16)}` : String(value), source)];

export const portDetails = (status, port, device) =>
  html("div", { class: "groups" },
    group("Port",
      ["Role", dotted(port.role, port.reason)],
      ["Link", dotted(port.physical_state, port.lanes && `${port.lanes}X ${port.speed ?? ""}`,
        port.mtu && `MTU ${port.mtu}`)],
      ["Subnet manager", port.link_layer === "InfiniBand" && port.sm_lid !== undefined && `LID ${port.sm_lid}`],
      ["P_Keys", port.pkeys?.join(", ")],
      ["GID", port.gid && `${port.gid} (index ${port.gid_index})`],
      ["Interface", port.netdev],
      ["Switch", port.mesh?.switch && dotted(port.mesh.switch, port.mesh.switch_source)]),
    group("Adapter",
      ["Description", device.description],
      ["Model", dotted(device.hca_type, device.board_id)],
      ["Firmware", dotted(device.firmware, device.driver)],
      ["PCI address", device.pci_address],
      ["DMA-BUF", status.gpudirect && yesOrNo(device.dma_buf)],
      ...(device.temperatures ?? []).map(sensorFact)),
    port.bond && group(`Bond ${port.bond.name}`, ...port.bond.members.map(memberFact)),
    device.links?.filter((link) => link.port === port.port).map(linkGroup),
    port.mesh && group("Heartbeat",
      ["Left out", port.mesh.left_out],
      ["Beats", `${port.mesh.beats_failed} of ${port.mesh.beats_sent} failed`],
      ...(port.mesh.tested ?? []).map(testedFact)),
    group("Congestion, in total", ...totals(port, CONGESTION)),
    group("Errors, in total", ...totals(port, ERRORS), ["Saturated", port.saturated_counters.join(", ")]));

export function gpuDirectDetails(direct) {
  const bridges = Object.entries(direct.acs_redirects ?? {});
  const redirecting = bridges.filter(([, redirects]) => redirects).map(([bridge]) => bridge);
  return html("div", { class: "groups" },
    group("Host",
      ["Peer memory module", yesOrNo(direct.peer_memory)],
      ["DMA-BUF in the GPU driver", yesOrNo(direct.gpu_dma_buf)],
      ["Virtual machine", yesOrNo(direct.virtual_machine)],
      ["ACS redirects on", bridges.length === 0 ? "not known" : redirecting.join(", ") || "no bridge that was read"]),
    group("Each GPU's nearest adapters", ...direct.gpus.map((gpu) => [
      gpu.pci_address,
      dotted(gpu.nearest_devices.join(", ") || "none", DISTANCES[gpu.distance], gpu.iommu && `IOMMU ${gpu.iommu}`),
    ])));
}
